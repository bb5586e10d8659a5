"""Tables of any model's outputs, and of requests that are still to be answered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from annotate.formats.articles import COLUMNS as ARTICLE_COLUMNS
from annotate.formats.articles import MAX_SUMMARY, ArticleRow, parse_article
from annotate.formats.requests import parse_references, parse_request
from annotate.formats.rows import Row
from annotate.formats.tables import Source, read_table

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


def parse_output(row: Row, *, answered: bool = True) -> OutputRow:
    article = parse_article(row) if row.cells.get("article") else None
    request = parse_request(row, "")
    key, group = article.key if article else row.name("id"), row.name("group", 50, required=False)
    return OutputRow(
        row,
        key,
        article,
        row.name("system", required=answered),
        request.control,
        request.value,
        group,
        row.text("summary", MAX_SUMMARY, required=answered),
    )


def read_outputs(path: Source) -> Iterator[OutputRow]:
    return map(parse_output, read_table(path, COLUMNS, ["system", "summary"]))


def read_asks(path: Source) -> Iterator[tuple[OutputRow, tuple[str, ...]]]:
    """Each request with its references, which belong to it and not to its article."""
    wanted = {name: COLUMNS[name] for name in ("id", "article", "control", "value", "group")}
    for row in read_table(path, wanted | {"reference": ["reference", "references", "answer"]}, ["control"]):
        yield (
            parse_output(replace(row, cells={**row.cells, "reference": ""}), answered=False),
            parse_references(row),
        )
