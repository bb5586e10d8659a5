"""Tables of articles."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotate.formats.rows import Row
from annotate.formats.tables import read_table

MAX_ARTICLE = 500_000
MAX_SUMMARY = 10_000

COLUMNS = {
    "id": ["docId", "article_id", "id", "key"],
    "article": ["article", "text", "document", "body", "content"],
    "reference": ["reference", "highlights", "summary", "abstract", "references"],
}


@dataclass(frozen=True)
class ArticleRow:
    row: Row
    key: str
    text: str
    reference: str


def parse_article(row: Row) -> ArticleRow:
    text = row.text("article", MAX_ARTICLE)
    # Without an id the text names itself, so that a second import recognises it.
    key = row.name("id", required=False) or hashlib.sha1(text.encode()).hexdigest()
    reference = row.cells.get("reference")
    if isinstance(reference, list):  # Of several references, the first is the original.
        row = Row(row.file, row.number, {**row.cells, "reference": next(iter(reference), "")})
    return ArticleRow(row, key, text, row.text("reference", MAX_ARTICLE, required=False))


def read_articles(path: Path) -> Iterator[ArticleRow]:
    return map(parse_article, read_table(path, COLUMNS, ["article"]))
