"""Text to terms, their contexts and noun compounds. All that is particular to Japanese is here."""

from .analyser import Analysis, Pairs, analyse, analyse_many, analyser_version
from .mentions import Cut, Mention
from .normalisation import normalise
from .spelling import Spelling, spell, spelling_version
from .tokens import Token

__all__ = [
    "Analysis",
    "Cut",
    "Mention",
    "Pairs",
    "Spelling",
    "Token",
    "analyse",
    "analyse_many",
    "analyser_version",
    "normalise",
    "spell",
    "spelling_version",
]
