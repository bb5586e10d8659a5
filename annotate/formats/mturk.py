"""Mechanical Turk's batch results, as the summaries that workers wrote or as their ratings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from annotate.formats import status
from annotate.formats.files import BadColumns
from annotate.formats.mturk_inputs import (
    ASIDE,
    COLUMNS,
    article_inputs,
    is_batch,
    shown_summaries,
    with_article,
)
from annotate.formats.names import has_word, is_answer, quoted
from annotate.formats.outputs import OutputRow, parse_output
from annotate.formats.prose import is_prose
from annotate.formats.rows import Row, is_blank
from annotate.formats.studies import RatingRow, read_study
from annotate.formats.tables import Mapped, Source, first_rows, read_table, require_known
from annotate.formats.unread import without_unread

__all__ = ["COLUMNS", "SYSTEM", "is_batch", "read_rated", "read_written", "shown_summaries"]

SYSTEM = "Mechanical Turk"


def read_rated(source: Source) -> Iterator[list[RatingRow]]:
    """A batch of ratings is one kind of wide table."""
    return read_study(source)


def read_written(source: Source) -> Iterator[OutputRow]:
    """An article's second writer is the system "Mechanical Turk 2", and so on."""
    source = Mapped.of(source)
    require_known(source, COLUMNS)
    columns = COLUMNS | {"summary": [_written_column(source)], "rater": []}
    inputs = article_inputs(source, columns)
    written: dict[tuple[str, ...], list[int]] = defaultdict(list)

    def parse(row: Row) -> OutputRow:
        system = row.name("system", 150, required=False) or SYSTEM
        output = parse_output(with_article(row, inputs).with_cells(system=system))
        earlier = written[output.key, output.system, output.control, output.value]
        if hash(output.text) not in earlier:
            earlier.append(hash(output.text))
        turn = earlier.index(hash(output.text)) + 1
        return output if turn == 1 else replace(output, system=f"{output.system} {turn}")

    rows = status.counted_rows(source, read_table(source, columns, ["summary"]))
    return map(parse, filter(_has_summary, without_unread(source, rows, ["system"])))


def _has_summary(row: Row) -> bool:
    # Mechanical Turk writes {} for a box that was left empty.
    if is_blank(row.cells.get("summary")) or row.cells["summary"] == "{}":
        row.count("Assignments left out because they have no summary")
        return False
    return True


def _written_column(source: Mapped) -> str:
    sample = first_rows(source, COLUMNS)
    if named := [row.headings["summary"] for row in sample if "summary" in row.headings]:
        return named[0]
    answers = list(dict.fromkeys(name for row in sample for name in row.spare if is_answer(name)))
    prose = [name for name in answers if not has_word(name, ASIDE) and is_prose(sample, name, 5)]
    if len(prose) != 1 and not source.chosen("summary"):
        raise BadColumns(
            source.name,
            f"no one answer is plainly the summary. Found {quoted(prose or answers) or 'none'}. "
            "Name it with --map summary=COLUMN. If the workers rated it, add --as mturk-ratings.",
        )
    return prose[0] if prose else ""
