"""Tables of requests for `summarize`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotate.formats import articles
from annotate.formats.articles import MAX_ARTICLE
from annotate.formats.prose import with_vague_names
from annotate.formats.rows import Row
from annotate.formats.tables import Mapped, Source, read_table, require_known
from ctrlsum.control import Request, oracle_value
from ctrlsum.control.oracle import ORACLES
from ctrlsum.control.request import BUCKET_STARTS

MAX_VALUE = 2000
REFERENCE_NAMES = ["reference", "references", "highlights", "abstract", *articles.OTHER_REFERENCE_NAMES]
COLUMNS = {
    "article": articles.COLUMNS["article"],
    "reference": REFERENCE_NAMES,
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
        row = row.with_cells(value=("; " if control == "entity" else ", ").join(map(str, parts)))
    value = "" if control == "none" else row.text("value", MAX_VALUE, required=False).strip()
    try:
        value = value.removesuffix(".0") if control == "length" else value
        other = row.text("other", MAX_VALUE, required=False).strip() if control == "topic" else ""
        return Request(article, control or "none", value, other)
    except ValueError as error:
        raise row.error(str(error)) from error


def read_requests(
    path: Source, *required: str, buckets: Sequence[int] = BUCKET_STARTS
) -> Iterator[RequestRow]:
    source = Mapped.of(path)
    require_known(source, COLUMNS)
    for row in read_table(source, with_vague_names(source, COLUMNS), ["article", *required]):
        yield parse_request_row(row, row.prose("article", MAX_ARTICLE), buckets)


def parse_request_row(row: Row, article: str, buckets: Sequence[int] = BUCKET_STARTS) -> RequestRow:
    """Entities, a length or keywords whose value is "oracle" are taken from the row's reference."""
    references = parse_references(row)
    oracle = row.name("oracle", required=False).lower() in ("true", "yes", "1")
    control = row.name("control", required=False).lower()
    if control in ORACLES and _asks_for_oracle(control, str(row.cells.get("value")).strip(), article):
        if not (value := references and oracle_value(control, article, references[0], buckets)):
            raise row.error("an oracle control needs a 'reference' that shares words with the article.")
        row, oracle = row.with_cells(value=value[:MAX_VALUE]), True
    return RequestRow(row, parse_request(row, article), references, oracle)


def _asks_for_oracle(control: str, value: str, article: str) -> bool:
    """An article may well be about a company named Oracle."""
    return value.lower() == "oracle" and (control == "length" or value not in article)


def parse_references(row: Row) -> tuple[str, ...]:
    return tuple(articles.references_of(row, articles.MAX_SUMMARY, lists_are_several=True))
