"""Refusing a packed file that would cost far more to read than its size suggests, before it is parsed."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from django.utils.translation import gettext

from annotate.formats.files import MAX_BYTES, BadFile

CHUNK = 2**16
# A parser holds a whole row of a sheet, a whole text, or a whole part that has neither, such as the styles.
_ROW_OR_TEXT = re.compile(rb"<(?:\w{1,20}:)?(?:row|si)[\s>/]")
MAX_ROW_BYTES = 8 * 2**20
# Excel has 16,384 columns, and a cell has up to six tags.
MAX_ROW_TAGS = 100_000
MAX_STYLE_TAGS = 500_000


@dataclass(frozen=True)
class Allowed:
    """The most that a whole workbook may unpack to."""

    size: int = MAX_BYTES
    tags: int = 200_000_000


def require_modest_workbook(file: IO[bytes], name: str, allowed: Allowed) -> None:
    archive = zipfile.ZipFile(file)
    too_large = gettext("it holds far more than a spreadsheet of this kind should. Save only your own cells.")
    if sum(member.file_size for member in archive.infolist()) > allowed.size:
        raise BadFile(
            name, "it unpacks to more than the limit of 2 GB." if allowed == Allowed() else too_large
        )
    tags = 0
    for member in archive.infolist():
        with archive.open(member) as part:
            for count in _tags_by_chunk(part, name):
                tags += count
                if tags > allowed.tags:
                    raise BadFile(name, too_large)


def _tags_by_chunk(part: IO[bytes], name: str) -> Iterator[int]:
    """Count an XML part's tags, and refuse a row or a text that is too large. Pictures are passed over."""
    chunk = part.read(CHUNK)
    if chunk.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1] not in (b"<", b""):
        return
    size = tags = 0
    most_tags = MAX_STYLE_TAGS
    while chunk:
        count = chunk.count(b"<")
        if _ROW_OR_TEXT.search(chunk):
            size, tags, most_tags = 0, 0, MAX_ROW_TAGS
        size, tags = size + len(chunk), tags + count
        if size > MAX_ROW_BYTES or tags > most_tags:
            raise BadFile(name, gettext("one of its rows or cells is far larger than Excel allows."))
        yield count
        chunk = part.read(CHUNK)


def unpacked_size(column: Any) -> int:
    """The bytes of an Arrow array, once each use of a repeated text has its own copy."""
    from pyarrow import compute, types

    if types.is_dictionary(column.type) and not types.is_primitive(column.type.value_type):
        return compute.sum(compute.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    if types.is_list(column.type) or types.is_large_list(column.type):
        return unpacked_size(column.flatten())
    if types.is_struct(column.type):
        return sum(map(unpacked_size, column.flatten()))
    return column.nbytes
