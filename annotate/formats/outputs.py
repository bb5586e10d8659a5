"""Tables of any model's outputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotate.formats.articles import COLUMNS as ARTICLE_COLUMNS
from annotate.formats.articles import MAX_SUMMARY, ArticleRow, parse_article
from annotate.formats.requests import parse_request
from annotate.formats.rows import Row
from annotate.formats.tables import read_table

COLUMNS = {
    "id": ARTICLE_COLUMNS["id"],
    "article": ["article", "document", "source"],
    "reference": ["reference", "highlights"],
    "system": ["system", "model", "model_id"],
    "summary": ["summary", "output", "decoded", "prediction", "hypothesis"],
    "control": ["control"],
    "value": ["value"],
    "group": ["group"],
}


@dataclass(frozen=True)
class OutputRow:
    row: Row
    key: str
    # None when the row only names an article that the corpus has.
    article: ArticleRow | None
    system: str
    control: str
    value: str
    group: str
    text: str


def parse_output(row: Row) -> OutputRow:
    article = parse_article(row) if row.cells.get("article") else None
    request = parse_request(row, "")
    key, group = article.key if article else row.name("id"), row.name("group", 50, required=False)
    return OutputRow(
        row,
        key,
        article,
        row.name("system"),
        request.control,
        request.value,
        group,
        row.text("summary", MAX_SUMMARY),
    )


def read_outputs(path: Path) -> Iterator[OutputRow]:
    return map(parse_output, read_table(path, COLUMNS, ["system", "summary"]))
