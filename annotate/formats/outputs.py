"""Tables of any model's outputs, and of requests that are still to be answered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from annotate.formats import articles, requests, status
from annotate.formats.articles import MAX_ARTICLE, MAX_SUMMARY, ArticleRow, parse_article
from annotate.formats.names import key
from annotate.formats.requests import RequestRow, parse_references, parse_request, parse_request_row
from annotate.formats.rows import Row, is_blank
from annotate.formats.summaries import SummaryLayout, is_from_summarize, summary_layout
from annotate.formats.tables import Mapped, Source, find_column, first_rows, read_table, require_known
from ctrlsum.chat.calls import FAILURES

COLUMNS = {
    "id": articles.COLUMNS["id"],
    "article": ["article", "document", "text", *articles.OTHER_ARTICLE_NAMES],
    "reference": requests.REFERENCE_NAMES,
    "system": ["system", "model", "model_id", "model_name", "system_name", "system_id", "sys", "model_type"],
    "summary": [
        *("summary", "output", "decoded", "prediction", "hypothesis", "predictions", "pred", "hypo", "hyp"),
        *("candidate", "generated", "generation", "generated_summary", "generated_text", "predicted_summary"),
        *("model_summary", "model_output", "system_summary", "system_output", "summary_text"),
    ],
    "control": ["control"],
    "value": ["value"],
    "group": ["group"],
    **status.COLUMNS,
}
SCORED_COLUMNS = requests.COLUMNS | {name: COLUMNS[name] for name in ("system", "summary", "status")}
EMPTY_OUTPUTS = "Empty outputs, which are kept"
UNANSWERED = "Requests that got no summary, which are neither scored nor rated"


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
    # What kept the system from doing as asked.
    note: str = ""
    # Why there is no summary at all, such as "refused".
    failure: str = ""


def parse_output(row: Row, *, answered: bool = True) -> OutputRow:
    article = None if is_blank(row.cells.get("article")) else parse_article(row)
    if not article and "id" not in row.cells and "article" not in row.cells:
        raise row.error(
            "it needs an 'article' or its 'id'. Say which column that is with --map article=COLUMN."
        )
    request = parse_request(row, "")
    return OutputRow(
        row,
        article.key if article else row.name("id" if "id" in row.cells else "article"),
        article,
        row.label("system", required=answered),
        request.control,
        request.value,
        row.name("group", 50, required=False),
        _output_text(row, MAX_SUMMARY) if answered else "",
        row.text("note", MAX_SUMMARY, required=False),
        failure_of(row),
    )


def failure_of(row: Row) -> str:
    """What `summarize` wrote in place of a summary. A summary that someone has filled in since is used."""
    column = find_column("failure", row.whole_row)
    failure = key(row.whole_row.get(column))
    known = {key(name): name for name in FAILURES}
    if failure not in known or not is_blank(row.cells.get("summary")):
        return ""
    row.notes.roles[column] = "why there is no summary"
    return known[failure]


def _output_text(row: Row, limit: int) -> str:
    """A system that wrote nothing has failed on that article, and dropping the row would hide it."""
    text = row.prose("summary", limit, required=False, joint="\n")
    if not text.strip():
        row.count(UNANSWERED if failure_of(row) else EMPTY_OUTPUTS)
    return text


def read_outputs(path: Source) -> Iterator[OutputRow]:
    source = Mapped.of(path)
    require_known(source, [*COLUMNS, "note"])
    # In any other file, a 'note' is more likely a person's remark than the system's.
    note_names = ["note"] if is_from_summarize(first_rows(source, COLUMNS)) else []
    layout = without_row_ids(summary_layout(source, COLUMNS | {"note": note_names}))
    return map(parse_output, chain.from_iterable(map(layout.split, layout.rows(["system"]))))


def without_row_ids(layout: SummaryLayout) -> SummaryLayout:
    """An 'id' may number rows or tasks, as in Label Studio, and then systems would share no article."""
    if layout.side_by_side or layout.source.decides("id"):
        return layout
    # The ids number rows if no id has two systems, although some article's text has.
    system_of_id: dict[str, str] = {}
    system_of_text: dict[int, str] = {}
    heading = ""
    for row in layout.rows(["system"], look=True):
        if key(row.headings.get("id")) not in ("id", "key") or is_blank(row.cells.get("article")):
            return layout
        system = key(row.cells.get("system"))
        if system_of_id.setdefault(str(row.cells["id"]), system) != system:
            return layout
        if system_of_text.setdefault(hash(str(row.cells["article"])), system) != system:
            heading = row.headings["id"]
    if not heading:
        return layout
    layout.source.notes.remark(
        f"'{heading}' differs between the systems of one article, so articles are known by their text."
    )
    return replace(layout, columns={**layout.columns, "id": []})


def read_scored(path: Source) -> Iterator[tuple[RequestRow, str]]:
    """For `score`: each output with its request. The article may be missing, and so may the references."""
    source = Mapped.of(path)
    require_known(source, SCORED_COLUMNS)
    layout = summary_layout(source, SCORED_COLUMNS)
    any_reference = False
    for row in chain.from_iterable(map(layout.split, layout.rows())):
        if "article" not in row.cells:
            source.notes.remark("There is no article, so copying is not measured. See --map article=COLUMN.")
        asked = parse_request_row(row, row.prose("article", MAX_ARTICLE, required="article" in row.cells))
        any_reference = any_reference or bool(asked.references)
        if "reference" in row.cells and not asked.references:
            row.count("Outputs without a reference, which ROUGE leaves out")
        yield asked, _output_text(row, 5 * MAX_SUMMARY)
    if not any_reference:
        source.notes.remark("No reference was found, so there is no ROUGE. See --map reference=COLUMN.")


def read_asks(path: Source) -> Iterator[tuple[OutputRow, tuple[str, ...]]]:
    """Each request with its references, which belong to it and not to its article."""
    wanted = {name: COLUMNS[name] for name in ("id", "article", "control", "value", "group")}
    for row in read_table(path, wanted | {"reference": [*COLUMNS["reference"], "answer"]}, ["control"]):
        without_references = replace(row.with_cells(reference=""), spare=())
        yield parse_output(without_references, answered=False), parse_references(row)
