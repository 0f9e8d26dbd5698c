"""Excel workbooks, read as the text that their cells show and written so that text stays text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

from ..errors import InputError, LimitError, ThesaurusError
from .delimited import Row, too_wide
from .limits import MAX_COLUMNS, check_expansion, check_whole_size
from .source import Source, warn

# Excel's own limits.
_MAX_ROWS = 1_048_576
_MAX_CELL_CHARACTERS = 32_767

_ZERO_FORMAT = re.compile(r"(0+)(?:\.(0+))?(?:_.)?(?:;.*)?")
_UNCOMPUTED = re.compile(rb'<c r="(\w{2,10})"(?: s="\d+")?><f>[^<]*+</f>(?:<v ?/>|<v></v>)?</c>')
# XML cannot hold control characters, so Excel writes them as `_x000D_`.
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")
_TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            yield
    except ThesaurusError:
        raise
    except Exception:  # openpyxl lets through whatever zip, XML or its own checks raise
        raise InputError(
            f"{name} is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV; "
            "if it is a zip archive, unpack it."
        ) from None


def read_sheets(source: Source, only: str | None) -> Iterator[tuple[str, Iterator[Row]]]:
    """Yield the title and rows of each visible sheet, or of the one named."""
    import openpyxl

    packed = source.whole_bytes()
    with _as_input_error(source.name):
        # zipfile never yields more than a member's stated size, so the sum is a true bound.
        archive = zipfile.ZipFile(io.BytesIO(packed))
        unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(source.name, len(packed), unpacked)
        check_whole_size(source.name, unpacked)
        if cell := _uncomputed_cell(archive):
            warn(f"{source.name}: formulas such as {cell} have no value and read as empty. Save it in Excel.")
        book = openpyxl.load_workbook(io.BytesIO(packed), read_only=True, data_only=True, keep_links=False)
    sheets = [s for s in book.worksheets if (s.title == only if only else s.sheet_state == "visible")]
    if not sheets:
        raise InputError(
            f"{source.name} has no such sheet. Give --sheet one of: {', '.join(book.sheetnames)}."
        )
    for sheet in sheets:
        yield sheet.title, _rows(sheet, f"{source.name}, sheet {sheet.title}")


def _uncomputed_cell(archive: zipfile.ZipFile) -> str | None:
    """Return the address of a formula without a stored value, which openpyxl takes for an empty cell.

    Scripts write them, and make one of any note that starts with `=`.
    """
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as sheet:
                xml = b""
                while block := sheet.read(1 << 20):
                    if found := _UNCOMPUTED.search(xml := xml[-(1 << 18) :] + block):
                        return found[1].decode()
    return None


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that is too small, which would drop rows
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _as_input_error(name):
            row = _next_row(rows, name)
        if row is None:
            return
        yield row


def _next_row(rows: Iterator[tuple[int, Any]], name: str) -> Row | None:
    for number, row in rows:
        if number > _MAX_ROWS:
            raise LimitError(f"{name} has more than Excel's {_MAX_ROWS:,} rows. Save it as CSV.")
        if len(row) > MAX_COLUMNS:
            raise too_wide(f"{name}, row {number}")
        cells = [_shown(cell) for cell in row]
        if any(map(str.strip, cells)):
            return number, cells
    return None


def _shown(cell: Any) -> str:
    """Return a cell's text. A number keeps the zeros of its format, as in `007` and `1.1000`."""
    match cell.value:
        case None:
            return ""
        case str(text):
            return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text)
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            if zeros := _ZERO_FORMAT.fullmatch(cell.number_format):
                decimals = len(zeros[2] or "")
                if round(number, decimals) == number:
                    return f"{number:0{len(zeros[1]) + decimals + bool(decimals)}.{decimals}f}"
            return str(int(number)) if number == int(number) else f"{number:.15g}"
        case datetime.datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
        case other:
            return str(other)


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    rows = iter(rows)
    first = [header, *islice(rows, 200)]
    for number, column in enumerate(zip(*first, strict=False), 1):
        # A Japanese character is two units wide, as it is two bytes in CP932.
        widest = max(len(str(value).encode("cp932", "replace")) for value in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(max(widest + 3, 10), 50)

    def cell_of(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", str(value))
        if len(text) > _MAX_CELL_CHARACTERS:
            raise LimitError(
                f"An Excel cell holds up to {_MAX_CELL_CHARACTERS:,} characters. Write CSV instead."
            )
        cell = WriteOnlyCell(sheet, text.encode("utf-8", "replace").decode())
        cell.data_type = "s"  # openpyxl would make a formula of `=…`
        cell.number_format = "@"  # and Excel would on editing, or drop the zeros of `007`
        return cell

    try:
        for number, row in enumerate(chain(first, rows), 1):
            if number > _MAX_ROWS:
                raise LimitError(f"An Excel sheet holds up to {_MAX_ROWS:,} rows. Write CSV instead.")
            sheet.append([cell_of(value) for value in row])
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{number}"
    finally:
        book.save(file)  # saving is also what removes openpyxl's temporary file
