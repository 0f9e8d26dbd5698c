"""The errors that users can mend. Each message says what is wrong, where and what to do, never note text."""


class ThesaurusError(Exception):
    """Base of every error that the command line shows as one message."""

    def __init__(self, message: str = "", *, japanese: str | None = None) -> None:
        super().__init__(message)
        #: The same message for the review page in Japanese, where a reviewer can cause the error.
        self.japanese = japanese


class InputError(ThesaurusError):
    """A note, thesaurus, list or option cannot be used as given."""


class LimitError(InputError):
    """Input is past a stated limit."""


class ModelError(ThesaurusError):
    """A model is missing, damaged, read-only, busy or in a newer format."""


class SetupError(ThesaurusError):
    """Something around the package is missing or wrong: an extra, a broker, a port."""
