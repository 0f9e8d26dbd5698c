"""A file or standard input as bytes, text or lines: unpacked, decoded and within the limits."""

import codecs
import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from ..errors import InputError
from .limits import MAX_LINE_CHARACTERS, check_expansion, check_whole_size, line_too_long

StrPath = str | os.PathLike[str]

_BLOCK_BYTES = 1 << 16
# In the order in which they are believed when the bytes fit several.
_ENCODINGS = ["iso2022_jp", "utf_8", "cp932", "euc_jp", "utf_16", "utf_32"]
# Under this, a word in CP932's half-width katakana can look more like Japanese when read as EUC-JP.
_ENOUGH_TO_RANK_BYTES = 32
_WIDE_MARK = re.compile(rb"\xff\xfe(?:\0\0)?|(?:\0\0)?\xfe\xff")
_BOUNDARY = re.compile(rb"[\0-\x1a ]")
_MAX_SAMPLE_BLOCKS = 16
_UTF8_TRAIL_BYTES = bytes(range(0x80, 0xC0))
# No byte below `0` is part of a longer character, so a run between two of them decodes by itself.
_NOT_ASCII = re.compile(rb"[\x80-\xff][0-\xff]*|\x1b[^\n]*")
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
                if text and not started:
                    text, started = text.lstrip("\ufeff"), True
                # A CR at the very end may be half of a CRLF.
                cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
                if cut:
                    whole = "".join([*open_line, text[:cut]])
                    open_line, open_size = [], 0
                    yield self._without_nul(whole, line)
                    line += line_ends(whole)
                open_line.append(text[cut:])
                if (open_size := open_size + len(text) - cut) > MAX_LINE_CHARACTERS:
                    raise line_too_long(self.origin(line))
        except UnicodeDecodeError as error:
            before = "".join(open_line) + error.object[: error.start].decode(error.encoding, "replace")
            raise InputError(
                f"{self.origin(line + line_ends(before))}: these bytes are not {error.encoding} text. "
                "Save the whole file as UTF-8, or name its encoding with --encoding."
            ) from None
        except (LookupError, UnicodeError):
            raise InputError(
                f"{self.name} cannot be read with --encoding {self._encoding}. Try utf-8, cp932 or utf-16-le."
            ) from None
        if open_size:
            yield self._without_nul("".join(open_line), line)

    def _without_nul(self, text: str, line: int) -> str:
        # Database exports hold a stray NUL now and then; binary and wrongly decoded files hold many.
        if (at := text.find("\0")) >= 0 and text.count("\0") > 2 + len(text) // 100:
            raise InputError(
                f"{self.origin(line + line_ends(text[:at]))}: NUL bytes show that this is not text, or is "
                "damaged. Save it as UTF-8, or use --encoding utf-16-le for UTF-16 without a byte-order mark."
            )
        return text


def warn(message: str) -> None:
    """Say what was left out of a file that is otherwise read."""
    logging.getLogger("spacy_thesaurus").warning("Warning: %s", message)


def printable(path: StrPath) -> str:
    """Return a path as valid Unicode, even if its name is in another encoding."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def suffix_of(path: StrPath) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def split_lines(text: str) -> list[str]:
    """Return the lines with their ends. `str.splitlines` would also cut at a form feed or U+2028."""
    return io.StringIO(text, newline="").readlines()


def line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _decoded(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    if encoding is None:
        # ASCII says nothing of the encoding, so the choice waits for the first other byte.
        for block in blocks:
            if not block.isascii() or b"\x1b" in block:
                start, rest = _up_to_a_boundary(block, blocks)
                encoding, blocks = _encoding_of(start), chain([start, rest], blocks)
                break
            yield block.decode("ascii")
        else:
            return
    b"0".decode(encoding, "ignore")  # refuses codecs that are not for text, such as zlib
    yield from codecs.iterdecode(blocks, encoding)


def _up_to_a_boundary(block: bytes, blocks: Iterator[bytes]) -> tuple[bytes, bytes]:
    """Return the block, extended so that it does not end inside a character, and what was read past that."""
    parts = [block, next(blocks, b"")]
    for more in islice(blocks, _MAX_SAMPLE_BLOCKS):
        if boundary := _BOUNDARY.search(more):
            return b"".join([*parts, more[: boundary.end()]]), more[boundary.end() :]
        parts.append(more)
    whole = b"".join(parts)
    ended = len(parts) < _MAX_SAMPLE_BLOCKS + 2
    cut = len(whole) if ended else len(whole.rstrip(_UTF8_TRAIL_BYTES)) - 1
    return whole[:cut], whole[cut:]


def _encoding_of(start: bytes) -> str:
    """Return the encoding that fits the start of a file, or UTF-8, whose decoder then names the bad line."""
    from charset_normalizer import from_bytes

    mark = _WIDE_MARK.match(start)
    sample = mark[0] if mark else b" ".join(_NOT_ASCII.findall(start))
    # Chart style is "chaotic" by the library's measure, so that may rank encodings but never rule one out.
    found = list(from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False))
    best = found[:1] if len(sample) >= _ENOUGH_TO_RANK_BYTES else found
    return min(
        (name for m in best for name in m.could_be_from_charset), key=_ENCODINGS.index, default="utf_8"
    )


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
