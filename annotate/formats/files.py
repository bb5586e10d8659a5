"""Opening users' files, and writing ours whole or not at all."""

import gzip
import io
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


class BadFile(Refused):
    # The rows after it could not be read.
    final = False

    def __init__(self, name: str, cause: str, row: int | None = None) -> None:
        self.row = row
        super().__init__(f"{name}, row {row}: {cause}" if row else f"{name}: {cause}")


def check_rows(rows: Iterator[object], progress: Callable[[int, int], None] = lambda *_: None) -> int:
    """Read to the end and count. Refuses with the first `MAX_PROBLEMS` bad rows, so one pass mends them."""
    count, problems = 0, list[str]()
    while len(problems) < MAX_PROBLEMS:
        try:
            next(rows)
        except StopIteration:
            break
        except BadFile as error:
            problems.append(str(error) + " Later rows were not checked." * error.final)
        progress(count := count + 1, 0)
    if problems:
        raise Refused("\n".join(problems) + "\nThere may be more." * (len(problems) == MAX_PROBLEMS))
    return count


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def open_text(path: Path, newline: str = "") -> Iterator[IO[str]]:
    with open_bytes(path) as raw:
        encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
        found = chardet.detect(raw.read(SAMPLE_BYTES), max_bytes=SAMPLE_BYTES, include_encodings=encodings)
        raw.seek(0)
        yield io.TextIOWrapper(raw, found["encoding"] or "utf-8", newline=newline)


def read_lines(path: Path, newline: str = "") -> Iterator[str]:
    """Lines with their endings untouched."""
    with open_text(path, newline) as text:
        size = 0
        while line := text.readline(MAX_LINE):
            size += len(line)
            if len(line) == MAX_LINE or size > MAX_BYTES:
                raise BadFile(
                    path.name, f"it passes the limit of {MAX_LINE:,} characters a line or 2 GB in all."
                )
            yield line


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turns what the parsers raise on a damaged file into a message that names it."""
    try:
        yield
    except BadFile as error:
        error.final = bool(error.row) and "no column named" not in str(error)
        raise
    except UnicodeError as error:
        raise BadFile(
            path.name, "its text is in an encoding that we cannot read. Save it as UTF-8."
        ) from error
    except (OSError, EOFError, ValueError, SyntaxError, zlib.error, zipfile.BadZipFile) as error:
        raise BadFile(
            path.name, f"it cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes `path`'s place only once it is complete."""
    if path.is_dir() or not path.parent.is_dir():
        raise Refused(f"Cannot write {path}: name a file in a folder that exists.")
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("w+b") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
