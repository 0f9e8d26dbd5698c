"""What a user can say about a file where it does not speak for itself.

A column is named by its header or, in a table without one, by its number from 1.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    encoding: str | None = None
    sheet: str | None = None

    @property
    def numbered(self) -> bool:
        """Whether columns are named by number, which says that the table has no header."""
        named = [value for name, value in vars(self).items() if name.endswith("_column") and value]
        return any(name.isdecimal() for name in [*named, *getattr(self, "level_columns", ())])


@dataclass(frozen=True, kw_only=True)
class NoteOptions(FileOptions):
    text_column: str | None = None
    id_column: str | None = None
    patient_column: str | None = None
    id_prefix: str = ""


@dataclass(frozen=True, kw_only=True)
class ThesaurusOptions(FileOptions):
    thesaurus_format: str | None = None
    node_column: str | None = None
    parent_column: str | None = None
    label_column: str | None = None
    term_column: str | None = None
    term_id_column: str | None = None
    preferred_column: str | None = None
    level_columns: tuple[str, ...] = ()
    path_column: str | None = None
    path_separator: str | None = None
    code_column: str | None = None
    code_lengths: tuple[int, ...] = ()
    language: str | None = None
    translations: str | None = None
    root: str | None = None
    fold: int = 0
