"""A list with one entry a line."""

from collections.abc import Iterator

from .source import Source, StrPath


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Yield every line without its end, blank ones too, so that results can stand beside their lines."""
    return (line.rstrip("\r\n") for line in Source(path, encoding).lines())
