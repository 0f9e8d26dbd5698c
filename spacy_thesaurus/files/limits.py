"""The sizes past which a file is refused. Each is well above what real files reach."""

from ..document import MAX_NOTE_CHARACTERS
from ..errors import LimitError

#: A line, or a table row over several lines. The longest note fits even with each character as `\uXXXX`.
MAX_LINE_CHARACTERS = 8 * MAX_NOTE_CHARACTERS
MAX_COLUMNS = 2_000
#: A format that cannot be streamed: RDF, a JSON array, the inside of a workbook.
MAX_WHOLE_BYTES = 1_000_000_000
#: Text shrinks 3 to 20 times, and a file made to exhaust memory about 1,000 times.
MAX_EXPANSION = 300
FREE_EXPANSION_BYTES = 10_000_000


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise LimitError(
            f"{name} expands more than {MAX_EXPANSION} times, which is the limit for a compressed file. "
            "If you trust it, unpack it (or save the workbook as CSV) and give that."
        )


def check_whole_size(name: str, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise LimitError(
            f"{name} holds over {MAX_WHOLE_BYTES:,} bytes, the limit for a format that is read whole. "
            "Split it, or convert it to JSON Lines or CSV."
        )


def line_too_long(origin: str) -> LimitError:
    return LimitError(
        f"{origin} is longer than the limit of {MAX_LINE_CHARACTERS:,} characters. "
        "Check for an unclosed quote or missing line ends, or split the record."
    )
