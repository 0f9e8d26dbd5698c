"""Annotate a note in a spaCy pipeline, with the bundled starter model."""

import spacy

nlp = spacy.blank("ja")  # or spacy.load("ja_ginza"), for its parse and entities too
nlp.add_pipe("thesaurus_placer")
doc = nlp("カテコールアミン心筋症疑い、心カテ予定。胸痛なし。")

for span in doc.spans["thesaurus"]:
    print(span.text, span.label_, span.kb_id_)
for span in doc.spans["abbreviations"]:
    print(span.text, [candidate["text"] for candidate in span._.expansions[:3]])
for term in doc._.thesaurus["terms"]:
    print(term["text"], term["assertion"], term["modifiers"])
