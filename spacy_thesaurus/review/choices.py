"""What a reviewer chose for a term, on the page or in a spreadsheet, as decisions to store."""

from typing import Literal, NamedTuple

from ..errors import InputError
from ..thesaurus.decisions import Decision

Verb = Literal["accept", "synonym", "new_node", "boundary", "expand", "not_abbreviation", "reject"]


class Choice(NamedTuple):
    term: str
    verb: Verb
    #: The node that takes the term or, for `new_node`, the parent.
    node: str = ""
    #: The known term, the new node's label, the corrected term, or long forms separated by `|`.
    text: str = ""
    #: Rejecting a short form also stops its expansion.
    abbreviation: bool = False

    def decisions(self) -> list[Decision]:
        match self.verb:
            case "accept":
                return [Decision.accept(self.term, self.node)]
            case "synonym":
                return [Decision.synonym(self.term, self.text)]
            case "new_node":
                made = Decision.new_node(self.text, self.node)
                return [made, Decision.accept(self.term, made.node)]
            case "boundary":
                return [Decision.boundary(self.term, self.text, self.node)]
            case "expand":
                return [Decision.expand(self.term, self.text.replace("｜", "|").split("|"))]
            case "not_abbreviation":
                return [Decision.not_abbreviation(self.term)]
            case "reject":
                also = [Decision.not_abbreviation(self.term)] if self.abbreviation else []
                return [Decision.reject(self.term), *also]
        raise InputError("That is not a decision.")
