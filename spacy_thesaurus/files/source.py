"""A file or standard input as bytes, text or lines: unpacked, decoded and within the limits."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, cast

from ..errors import InputError
from .limits import MAX_LINE_CHARACTERS, check_expansion, check_whole_size, line_too_long

StrPath = str | os.PathLike[str]

_BLOCK_BYTES = 1 << 16
_ENCODINGS = ["utf_8", "cp932", "euc_jp", "iso2022_jp", "utf_16", "utf_32"]
_WHOLE_CHARACTERS = re.compile(rb"\A(?:\xff\xfe\0\0|\xff\xfe|\xfe\xff|.*[\0-\x20])", re.DOTALL)
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "is an old (.xls, .doc) or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF-": "is a PDF. Save its text as a .txt file",
    b"\xfd7zXZ": "is packed with xz. Unpack it, or pack it with gzip",
    b"7z\xbc\xaf": "is a 7-Zip archive. Unpack it",
}


def is_stream(path: StrPath) -> bool:
    """Return whether it can be read only once: standard input, a pipe or a device."""
    return str(path) == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


class Source:
    """One pass over a file, or over standard input for `-`. Gzip is known by its content."""

    def __init__(self, path: StrPath, encoding: str | None = None) -> None:
        self.name = "standard input" if str(path) == "-" else printable(path)
        #: In lower case, without `.gz`.
        self.suffix = suffix_of(path)
        self._encoding = encoding
        blocks = _blocks(path, self.name)
        first = next(blocks, b"")
        self.blocks: Iterator[bytes] = chain([first], blocks)
        self.is_workbook = first.startswith(b"PK\x03\x04")
        self._texts = self._decode()
        self._peeked: list[str] = []
        for signature, problem in _NOT_TEXT.items():
            if first.startswith(signature):
                raise InputError(f"{self.name} {problem}.")

    def origin(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def whole_bytes(self) -> bytes:
        whole = io.BytesIO()
        for block in self.blocks:
            whole.write(block)
            check_whole_size(self.name, whole.tell())
        return whole.getvalue()

    def head(self) -> str:
        """Return the first block of text, without using it up."""
        if not self._peeked:
            self._peeked.append(next(self._texts, ""))
        return self._peeked[0]

    def texts(self) -> Iterator[str]:
        """Yield the text in blocks of whole lines, with their ends as they are."""
        return chain(self._peeked, self._texts)

    def whole_text(self) -> str:
        parts, size = [], 0
        for text in self.texts():
            parts.append(text)
            check_whole_size(self.name, size := size + len(text))
        return "".join(parts)

    def lines(self) -> Iterator[str]:
        """Yield each line with its end: LF, CRLF or CR."""
        return chain.from_iterable(map(split_lines, self.texts()))

    def _decode(self) -> Iterator[str]:
        line, started = 1, False
        open_line: list[str] = []
        open_size = 0
        try:
            for text in _decoded(self.blocks, self._encoding):
                if not started:
                    text, started = text.lstrip("\ufeff"), True
                # A CR at the very end may be half of a CRLF.
                cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
                if cut:
                    whole = "".join([*open_line, text[:cut]])
                    open_line, open_size = [], 0
                    yield self._without_nul(whole, line)
                    line += _line_ends(whole)
                open_line.append(text[cut:])
                if (open_size := open_size + len(text) - cut) > MAX_LINE_CHARACTERS:
                    raise line_too_long(self.origin(line))
        except UnicodeDecodeError as error:
            before = "".join(open_line) + error.object[: error.start].decode(error.encoding, "replace")
            raise InputError(
                f"{self.origin(line + _line_ends(before))}: these bytes are not {error.encoding} text. "
                "Save the whole file as UTF-8, or name its encoding with --encoding."
            ) from None
        except (LookupError, UnicodeError):
            raise InputError(
                f"{self.name} cannot be read with --encoding {self._encoding}. Try utf-8, cp932 or utf-16-le."
            ) from None
        if open_size:
            yield self._without_nul("".join(open_line), line)

    def _without_nul(self, text: str, line: int) -> str:
        if (at := text.find("\0")) >= 0:
            raise InputError(
                f"{self.origin(line + _line_ends(text[:at]))}: a NUL byte shows that this is not text, or is "
                "damaged. Save it as UTF-8, or use --encoding utf-16-le for UTF-16 without a byte-order mark."
            )
        return text


def printable(path: StrPath) -> str:
    """Return a path as valid Unicode, even if its name is in another encoding."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def suffix_of(path: StrPath) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def split_lines(text: str) -> list[str]:
    """Return the lines with their ends. `str.splitlines` would also cut at a form feed or U+2028."""
    return io.StringIO(text, newline="").readlines()


def _line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _decoded(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    if encoding is None:
        # ASCII says nothing of the encoding, so the choice waits for the first other byte.
        for block in blocks:
            if not block.isascii() or b"\x1b" in block:
                sample = block + next(blocks, b"")
                encoding, blocks = _encoding_of(sample), chain([sample], blocks)
                break
            yield block.decode("ascii")
        else:
            return
    b"0".decode(encoding, "ignore")  # refuses codecs that are not for text, such as zlib
    yield from codecs.iterdecode(blocks, encoding)


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(sample) >= 2 * _BLOCK_BYTES and (whole := _WHOLE_CHARACTERS.match(sample)):
        sample = whole[0]
    found = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return next((name for name in _ENCODINGS if any(name in m.could_be_from_charset for m in found)), "utf_8")


class _Packed:
    """The compressed bytes, counted as gzip takes them."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = iter(blocks)
        self._block = io.BytesIO()
        self.taken = 0

    def read(self, size: int) -> bytes:
        data = self._block.read(size)
        if len(data) < size:
            self._block = io.BytesIO(next(self._blocks, b""))
            data += self._block.read(size - len(data))
        self.taken += len(data)
        return data


def _blocks(path: StrPath, name: str) -> Iterator[bytes]:
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else open(path, "rb") as file:
            first = file.read(_BLOCK_BYTES)
            # A terminal would wait for a second end of input.
            rest = iter(lambda: file.read(_BLOCK_BYTES), b"") if len(first) == _BLOCK_BYTES else ()
            if not first.startswith(b"\x1f\x8b"):
                yield from chain([first], rest)
                return
            packed = _Packed(chain([first], rest))
            with gzip.GzipFile(fileobj=cast(Any, packed), mode="rb") as unpacked:
                while block := unpacked.read(_BLOCK_BYTES):
                    check_expansion(name, packed.taken, unpacked.tell())
                    yield block
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Copy or pack it again.") from None
    except FileNotFoundError:
        raise missing(path) from None
    except OSError as error:
        raise InputError(
            f"{name} cannot be read ({error.strerror}). Give a file that you may read."
        ) from None


def missing(path: StrPath) -> InputError:
    return InputError(f"{printable(path)} does not exist. Check the name and the current folder.")
