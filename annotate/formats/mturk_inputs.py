"""What a Mechanical Turk batch showed its workers: the article, and any summaries."""

from collections.abc import Collection, Sequence

from annotate.formats import outputs, status
from annotate.formats.files import BadColumns
from annotate.formats.names import bare, has_word, is_answer, is_input, key, word_set
from annotate.formats.prose import is_prose
from annotate.formats.rows import Row
from annotate.formats.summary_names import is_marked_summary, mark_of
from annotate.formats.tables import Mapped, first_rows

_ARTICLE_NAMES = ("article", "text", "document", "source", "body", "content", "article_text", "source_text")
COLUMNS: dict[str, Sequence[str]] = {
    "article": [f"Input.{name}" for name in _ARTICLE_NAMES],
    "summary": ["Answer.summary"],
    "rater": ["WorkerId"],
    "system": [],
    # Batches name these in too many ways, so only the user can say which they are.
    **{name: [] for name in ("id", "reference", "control", "value", "group")},
    **status.COLUMNS,
}
RATED_COLUMNS = COLUMNS | {
    name: [f"Input.{alias}" for alias in outputs.COLUMNS[name]] for name in ("summary", "system")
}
ASIDE = word_set("reference highlights gold instruction instructions feedback comment comments note notes")


def is_batch(row: Row) -> bool:
    return any(map(is_answer, row.whole_row))


def article_inputs(
    source: Mapped, columns: dict[str, Sequence[str]], used: Collection[str] = ()
) -> list[str]:
    """Where no column is the article, it is made of the inputs that hold prose."""
    sample = first_rows(source, columns)
    if "article" in sample[0].cells or "id" in sample[0].cells:
        return []
    inputs = (name for name in sample[0].spare if is_input(name) and name not in used)
    if prose := [name for name in inputs if not has_word(name, ASIDE) and is_prose(sample, name, 8)]:
        return prose
    raise BadColumns(source.name, "no input is plainly the article. Name it with --map article=COLUMN.")


def with_article(row: Row, inputs: Sequence[str]) -> Row:
    if not inputs:
        return row
    row.notes.roles |= dict.fromkeys(inputs, "article" if len(inputs) == 1 else "part of the article")
    return row.with_cells(article="\n\n".join(str(row.whole_row.get(name) or "") for name in inputs))


def shown_summaries(row: Row) -> dict[str, str]:
    """The inputs such as `summary_A`, by their last letter or number."""
    plain = {key(name) for name in RATED_COLUMNS["summary"]}
    shown = (
        name
        for name in filter(is_input, row.whole_row)
        if key(name) in plain or is_marked_summary([row], name)
    )
    return {" ".join(mark_of(name)): bare(name).lower() for name in shown}
