"""The kinds of table that can be imported, and which of them a file is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annotate.formats import articles, mturk, newts, outputs, studies
from annotate.formats.names import has_word, key, quoted
from annotate.formats.prose import is_prose
from annotate.formats.rows import Row
from annotate.formats.span_tables import has_spans
from annotate.formats.summary_names import hints_at_output, is_marked_summary
from annotate.formats.tables import Columns, Mapped, Source, first_rows


@dataclass(frozen=True)
class Kind:
    label: str
    columns: Columns
    read: Callable[[Source], Iterator[Any]] = articles.read_articles
    has_outputs: bool = False
    has_scores: bool = False
    # Whether a row may hold several systems' summaries.
    may_be_wide: bool = False


KINDS = {
    "articles": Kind("Articles", articles.COLUMNS, articles.read_articles),
    "newts": Kind("NEWTS rows", newts.COLUMNS, newts.read_newts),
    "outputs": Kind(
        "Systems’ outputs", outputs.COLUMNS, outputs.read_outputs, has_outputs=True, may_be_wide=True
    ),
    "ratings": Kind(
        "Finished ratings",
        studies.COLUMNS,
        studies.read_study,
        has_scores=True,
        may_be_wide=True,
    ),
    "mturk-summaries": Kind(
        "Mechanical Turk: written summaries", mturk.COLUMNS, mturk.read_written, has_outputs=True
    ),
    "mturk-ratings": Kind(
        "Mechanical Turk: ratings", studies.BATCH_COLUMNS, mturk.read_rated, has_scores=True, may_be_wide=True
    ),
}


def guess_kind(source: Source, default: str = "articles") -> str:
    """By the file's columns. A table that could be several kinds is `default`."""
    wanted = newts.COLUMNS | {name: studies.COLUMNS[name] for name in ("system", "summary", "rater", "score")}
    sample = first_rows(source, wanted)
    row = sample[0]
    paired = row.cells.keys() & set(newts.PAIRED) if default == "articles" else set()
    if mturk.is_batch(row) and "tid1" not in paired:
        shows_summaries = any(map(mturk.shown_summaries, sample))
        return "mturk-ratings" if default == "ratings" or shows_summaries else "mturk-summaries"
    if default != "articles":
        return default
    # Side by side, `summary1` and `summary2` are also the usual names of two systems' outputs.
    if paired - {"summary1", "summary2"}:
        return "newts"
    # Read as articles, a system's output would be stored as the reference.
    is_plainly_output = key(row.headings.get("summary")) in ("prediction", "decoded", "hypothesis")
    names_system = "summary" in row.cells and "system" in row.cells
    if not (paired or is_plainly_output or names_system):
        _name_possible_outputs(Mapped.of(source), sample)
        return "articles"
    is_rated = "rater" in row.cells or any(has_word(name, ["annotations"]) for name in row.whole_row)
    return "ratings" if is_rated or any(map(has_spans, sample)) else "outputs"


def _name_possible_outputs(source: Mapped, sample: Sequence[Row]) -> None:
    names = [
        name
        for name in sample[0].spare
        if is_marked_summary(sample, name) or (hints_at_output(name) and is_prose(sample, name))
    ]
    if names:
        source.notes.remark(f"Not imported: {quoted(names)}. For systems' outputs, add --as outputs.")
