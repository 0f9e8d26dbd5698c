"""Which Latin words are abbreviations by their shape, and which are units, stages or plain English."""

import re

_ENGLISH = frozenset(
    ["a", "about", "acid", "add", "after", "age", "ago", "aid", "air", "all", "am", "an", "and", "angle", "ant", "any", "are", "arm", "art", "as", "at", "baby", "back", "bad", "bag", "bar", "base", "be", "bed", "best", "big", "bit", "body", "bone", "box", "boy", "but", "by", "call", "can", "cap", "car", "care", "case", "cast", "cat", "check", "class", "clear", "cold", "cool", "cup", "cut", "date", "day", "deep", "did", "die", "diet", "door", "dose", "down", "drip", "drop", "dry", "due", "dull", "ear", "early", "eat", "echo", "end", "eye", "face", "fair", "fall", "far", "fast", "fat", "feed", "few", "fine", "fit", "flap", "flat", "flow", "flu", "fog", "food", "foot", "for", "free", "from", "full", "gap", "gas", "get", "go", "goal", "good", "grade", "gum", "had", "half", "ham", "hand", "hard", "has", "he", "head", "heart", "help", "high", "him", "hip", "his", "hit", "hold", "home", "hot", "how", "ice", "if", "ill", "in", "into", "is", "it", "its", "job", "just", "key", "lab", "late", "lead", "leak", "left", "leg", "lens", "let", "level", "life", "light", "line", "lip", "list", "load", "lock", "long", "look", "loss", "low", "lung", "main", "man", "map", "mask", "mass", "max", "may", "me", "mean", "men", "mild", "mind", "mix", "mode", "more", "most", "much", "my", "near", "neck", "need", "net", "new", "next", "night", "no", "nod", "none", "not", "note", "now", "of", "off", "oil", "ok", "old", "on", "once", "one", "only", "open", "or", "oral", "our", "out", "over", "pack", "pad", "pain", "part", "pass", "past", "peak", "pen", "per", "pin", "plan", "plus", "poor", "port", "post", "pre", "pull", "pump", "pure", "push", "put", "rate", "raw", "red", "rest", "rib", "right", "ring", "risk", "room", "round", "run", "sad", "safe", "salt", "same", "scale", "score", "see", "set", "sex", "sharp", "she", "shift", "shock", "shot", "side", "sign", "sit", "size", "skin", "slow", "so", "soft", "solid", "some", "spot", "stage", "stand", "star", "start", "stay", "step", "stop", "sub", "sum", "take", "tap", "tape", "team", "tear", "ten", "test", "than", "that", "the", "then", "this", "time", "tip", "to", "toe", "too", "top", "total", "trap", "try", "tube", "two", "type", "up", "us", "use", "very", "via", "walk", "wall", "warm", "was", "wash", "wave", "way", "we", "weak", "web", "week", "well", "were", "wet", "when", "who", "why", "wide", "will", "win", "with", "work", "year", "yes", "you", "zero", "zone"]
)
_UNIT = re.compile(
    r"[mμunpkdc]?(?:g|[lL]|m|mol|Eq|Osm|IU|U|Gy|Sv|Bq|Pa|V|W|Hz|s|sec|cal)[23]?|(?i:[cm]m(?:Hg|H2O)|mEq|kcal|bpm|torr|ml|dl)"
    r"|cc|min|hr?s?|dB|Fr|fl|ppm|rpm"
).fullmatch
_NUMERAL_OR_STAGE = re.compile(
    r"(?:X{0,2}(?:I[VX]|V?I{1,3}|V)|XX?)(?:[a-cA-C][12]?)?|(?:y?[cp])?(?:T(?:[0-4][a-d]?|is|X)|[NM][0-3][a-c]?)(?:[NM][0-3Xx]?[a-c]?)*"
    r"|(?:y?[cp])[TNM]|E[1-4]V.{0,4}"
).fullmatch
_ACRONYM = re.compile(
    r"(?=(?:.*[A-ZΑ-ω]){2})(?!.*[a-z]{4})(?![A-Z]{9}).{2,14}|(?:[A-Za-z]\.){1,3}[A-Za-z]\.?"
).fullmatch
_CONTRACTION = re.compile(r"[A-Z][a-z]{1,2}|[A-Za-z][b-df-hj-np-tv-xz]{1,4}|[A-Za-z]/[A-Za-z]").fullmatch


def is_plain(form: str) -> bool:
    """Return whether this is a unit, numeral, stage or English word, unless a list spells it just so."""
    return bool(_UNIT(form) or _NUMERAL_OR_STAGE(form)) or _ENGLISH.issuperset(
        re.split("[-/&]", form.lower())
    )


def looks_abbreviated(form: str) -> bool:
    """Return whether a Latin form that no list holds is an abbreviation: `TPL`, `Vte`, `wk`, `N/C`."""
    return bool(_ACRONYM(form) or _CONTRACTION(form)) and not is_plain(form)


def reads_as_word(form: str) -> bool:
    """Return whether a form must not be matched in another case: `mg` is not `Mg`, nor `as` `AS`."""
    return len(form) < 2 or bool(_UNIT(form)) or (not form.isupper() and form.lower() in _ENGLISH)
