"""Tables of articles."""

import hashlib
import string
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from annotate.formats.rows import Row
from annotate.formats.tables import Source, read_table

MAX_ARTICLE = 500_000
MAX_SUMMARY = 10_000

COLUMNS = {
    "id": ["docId", "article_id", "id", "key"],
    "article": ["article", "text", "document", "body", "content"],
    "reference": ["reference", "highlights", "summary", "abstract", "references"],
    "split": ["split"],
}
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation")
_NOT_WORDS = (string.whitespace + string.punctuation).encode()


@dataclass(frozen=True)
class ArticleRow:
    row: Row
    key: str
    text: str
    reference: str
    split: str

    @property
    def digest(self) -> str:
        """The same for texts that differ only in case, spacing and punctuation."""
        return hashlib.sha1(self.text.lower().encode().translate(None, _NOT_WORDS)).hexdigest()


def parse_article(row: Row) -> ArticleRow:
    text = row.text("article", MAX_ARTICLE)
    # Without an id the text names itself, so that a second import recognises it.
    key = row.name("id", required=False) or hashlib.sha1(text.encode()).hexdigest()
    reference = row.cells.get("reference")
    if isinstance(
        reference, list
    ):  # Of several references, the first is the original. Other lists are lines.
        lines = reference[:1] if "references" in map(str.lower, row.whole_row) else reference
        row = Row(row.file, row.number, {**row.cells, "reference": "\n".join(map(str, lines))})
    return ArticleRow(row, key, text, row.text("reference", MAX_ARTICLE, required=False), _split(row, text))


def _split(row: Row, text: str) -> str:
    """The file's or else, by the text's hash, a tenth each for test and validation."""
    if not (given := row.name("split", required=False).lower()):
        return {0: "test", 1: "validation"}.get(zlib.crc32(text.encode()) % 10, "train")
    if given not in SPLITS:
        raise row.error(f"'split' is {given!r}. Use train, validation or test, or rename the column.")
    return SPLITS[given]


def read_articles(path: Source) -> Iterator[ArticleRow]:
    return map(parse_article, read_table(path, COLUMNS, ["article"]))
