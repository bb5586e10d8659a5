"""Tables of requests for `summarize`, and of its outputs for `score`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from annotate.formats import articles
from annotate.formats.articles import MAX_ARTICLE
from annotate.formats.rows import Row
from annotate.formats.tables import read_table
from ctrlsum.control import Request, oracle_value
from ctrlsum.control.oracle import ORACLES
from ctrlsum.control.request import BUCKET_STARTS

MAX_VALUE = 2000
COLUMNS = {
    "article": articles.COLUMNS["article"],
    "reference": ["reference", "references", "highlights"],
    **{name: [name] for name in ("control", "value", "other", "summary", "system", "signature", "oracle")},
}


@dataclass(frozen=True)
class RequestRow:
    row: Row
    request: Request
    references: tuple[str, ...]
    # The control came from the reference.
    oracle: bool


def parse_request(row: Row, article: str) -> Request:
    control = row.name("control", required=False).lower()
    if isinstance(parts := row.cells.get("value"), list):
        row = replace(
            row, cells={**row.cells, "value": ("; " if control == "entity" else ", ").join(map(str, parts))}
        )
    value = "" if control == "none" else row.text("value", MAX_VALUE, required=False).strip()
    try:
        value = value.removesuffix(".0") if control == "length" else value
        other = row.text("other", MAX_VALUE, required=False).strip() if control == "topic" else ""
        return Request(article, control or "none", value, other)
    except ValueError as error:
        raise row.error(str(error)) from error


def read_requests(path: Path, *required: str, buckets: Sequence[int] = BUCKET_STARTS) -> Iterator[RequestRow]:
    """Entities, a length or keywords whose value is "oracle" are taken from the row's reference."""
    for row in read_table(path, COLUMNS, ["article", *required]):
        article, references = row.text("article", MAX_ARTICLE), parse_references(row)
        oracle = row.name("oracle", required=False).lower() in ("true", "yes", "1")
        control = row.name("control", required=False).lower()
        if control in ORACLES and _asks_for_oracle(control, str(row.cells.get("value")).strip(), article):
            if not (value := references and oracle_value(control, article, references[0], buckets)):
                raise row.error("an oracle control needs a 'reference' that shares words with the article.")
            row, oracle = replace(row, cells={**row.cells, "value": value[:MAX_VALUE]}), True
        yield RequestRow(row, parse_request(row, article), references, oracle)


def _asks_for_oracle(control: str, value: str, article: str) -> bool:
    """An article may well be about a company named Oracle."""
    return value.lower() == "oracle" and (control == "length" or value not in article)


def parse_references(row: Row) -> tuple[str, ...]:
    cell = row.cells.get("reference")
    rows = (replace(row, cells={"reference": each}) for each in (cell if isinstance(cell, list) else [cell]))
    texts = (each.text("reference", articles.MAX_SUMMARY, required=False) for each in rows)
    return tuple(text for text in texts if text.strip())
