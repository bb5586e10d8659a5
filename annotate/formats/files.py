"""Opening users' files, and writing ours whole or not at all."""

import gzip
import io
import re
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import chardet

from annotate.errors import Refused

MAX_BYTES = 2 * 2**30
MAX_LINE = 5_000_000
SAMPLE_BYTES = 2**20
MAX_PROBLEMS = 20
# Unicode, and the encodings of Windows, the Mac and ISO in any language. Those of DOS and the rare ISO 8859-3
# have to be named, because chardet takes many English files from Excel for them.
ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC | chardet.EncodingEra.LEGACY_ISO
NEVER_DETECTED = ["iso8859-3"]
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class BadFile(Refused):
    # The rows after it could not be read.
    final = False

    def __init__(self, name: str, cause: str, row: int | None = None) -> None:
        self.row = row
        super().__init__(f"{name}, row {row}: {cause}" if row else f"{name}: {cause}")


class BadColumns(BadFile):
    """The fault lies in the header, or in what the user said of it, and not in any one row."""


def check_rows(rows: Iterator[object], progress: Callable[[int, int], None] = lambda *_: None) -> int:
    """Read to the end and count. Refuses with the first `MAX_PROBLEMS` bad rows, so one pass mends them."""
    count, problems = 0, list[str]()
    while len(problems) < MAX_PROBLEMS:
        try:
            next(rows)
        except StopIteration:
            break
        except BadColumns:
            raise
        except BadFile as error:
            problems.append(f"{error} Later rows were not checked." if error.final else str(error))
        count += 1
        progress(count, 0)
    if len(problems) == MAX_PROBLEMS:
        problems.append("There may be more.")
    if problems:
        raise Refused("\n".join(problems))
    return count


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def detect_encoding(path: Path) -> str:
    with open_bytes(path) as raw:
        return encoding_of(raw.read(SAMPLE_BYTES), path.name)


def encoding_of(data: bytes, name: str) -> str:
    found = chardet.detect(
        data, encoding_era=ENCODINGS, max_bytes=SAMPLE_BYTES, exclude_encodings=NEVER_DETECTED
    )
    encoding = found["encoding"]
    if not encoding:
        raise BadFile(name, "it does not look like text. If it is, name its --encoding.")
    # ASCII is a part of UTF-8, and a long file's first accent may come after the sample.
    return "utf-8" if encoding == "ascii" else encoding


def require_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        raise Refused(f"There is no encoding '{name}'. Try one such as utf-8 or windows-1250.") from error


@contextmanager
def open_text(path: Path, newline: str = "", encoding: str = "") -> Iterator[IO[str]]:
    """A byte that does not fit the encoding is kept as a mark, for `require_decoded` to find."""
    encoding = encoding or detect_encoding(path)
    with open_bytes(path) as raw:
        yield io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline=newline)


def require_decoded(text: str, name: str, encoding: str, first_line: int = 1) -> None:
    if not text.isascii() and (stray := _STRAY_BYTE.search(text)):
        line = first_line + text.count("\n", 0, stray.start())
        byte = ord(stray[0]) - 0xDC00
        raise BadFile(
            name,
            f"line {line} has the byte {byte:#x}, which is not {encoding}. "
            "Retype that character, or name the right --encoding.",
        )


def read_lines(path: Path, newline: str = "", encoding: str = "") -> Iterator[str]:
    """Lines with their endings untouched."""
    encoding = encoding or detect_encoding(path)
    with open_text(path, newline, encoding) as text:
        size = number = 0
        while line := text.readline(MAX_LINE):
            size, number = size + len(line), number + 1
            if len(line) == MAX_LINE or size > MAX_BYTES:
                raise BadFile(
                    path.name, f"it passes the limit of {MAX_LINE:,} characters a line or 2 GB in all."
                )
            require_decoded(line, path.name, encoding, number)
            yield line.removeprefix("\ufeff") if number == 1 else line


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turns what the parsers raise on a damaged file into a message that names it."""
    try:
        yield
    except BadFile as error:
        # A fault in the file's own form, such as an unclosed quotation mark, ends the reading.
        error.final = bool(error.row) and not isinstance(error, BadColumns)
        raise
    except UnicodeError as error:
        cause = "its text does not fit its encoding. Name the right --encoding, or save it as UTF-8."
        raise BadFile(path.name, cause) from error
    except (OSError, EOFError, ValueError, SyntaxError, zlib.error, zipfile.BadZipFile) as error:
        raise BadFile(
            path.name, f"it cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from error


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes `path`'s place only once it is complete. Only its owner can read a `private` one."""
    if path.is_dir() or not path.parent.is_dir():
        raise Refused(f"Cannot write {path}: name a file in a folder that exists.")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.touch(0o600 if private else 0o666)
        with partial.open("w+b") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
