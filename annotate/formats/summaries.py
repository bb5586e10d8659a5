"""Which columns hold the summaries: one with a column that names the system, or several side by side."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from annotate.formats import status
from annotate.formats.files import BadColumns
from annotate.formats.headers import Columns, no_such_column
from annotate.formats.mapped import Mapped
from annotate.formats.names import key, option, quoted
from annotate.formats.prose import with_vague_names
from annotate.formats.rows import Row
from annotate.formats.side_by_side import SummaryColumn, summary_columns
from annotate.formats.summary_names import hints_at_output, is_marked_summary, may_be_output
from annotate.formats.tables import find_column, first_rows, read_table
from annotate.formats.unread import without_unread


@dataclass(frozen=True)
class SummaryLayout:
    """The columns to read a table with. `side_by_side` is empty if the column 'summary' has the summaries."""

    source: Mapped
    columns: Columns
    side_by_side: Sequence[SummaryColumn] = ()

    @property
    def used(self) -> set[str]:
        columns = ((each.name, each.system_column, each.article_column) for each in self.side_by_side)
        return set(filter(None, chain.from_iterable(columns)))

    def rows(self, required: Collection[str] = (), *, look: bool = False) -> Iterator[Row]:
        """The file's rows that count. With `look`, the file's notes learn nothing from this pass."""
        source = self.source.for_a_look() if look else self.source
        required = () if self.side_by_side else ["summary", *required]
        rows = status.counted_rows(source, read_table(source, {**self.columns, **status.COLUMNS}, required))
        return without_unread(source, rows, {"system", "criterion"} & self.columns.keys(), self.used)

    def split(self, row: Row) -> list[Row]:
        """A row for each summary in `row`, with its cells 'summary' and 'system'."""
        rows = []
        for column in self.side_by_side:
            if column.system_column:
                system = row.whole_row.get(column.system_column)
                row.notes.roles[column.name] = "summary"
                row.notes.roles[column.system_column] = f"the system of '{column.name}'"
            elif len(self.side_by_side) == 1 and "system" in row.cells:
                system = row.cells["system"]
                row.notes.roles[column.name] = "summary"
            else:
                system = column.system
                row.notes.roles[column.name] = f"summaries of the system '{system}'"
            cells = {"summary": row.whole_row.get(column.name), "system": system}
            if column.article_column:
                cells["article"] = row.whole_row.get(column.article_column)
                row.notes.roles[column.article_column] = f"the article of '{column.name}'"
            rows.append(row.with_cells(**cells))
        return rows or [row]


def summary_layout(source: Mapped, columns: Columns) -> SummaryLayout:
    """The user's word comes first. Otherwise the table's first rows show where its summaries are."""
    columns = with_vague_names(source, columns)
    sample = first_rows(source, columns)
    chosen = source.chosen("summary")
    if len(chosen) > 1:
        known = [*_spare(sample), *_headings(sample).values()]
        return _side_by_side(
            source, _with_gold(columns), sample, [find_column(name, known) for name in chosen]
        )
    if chosen:
        return SummaryLayout(source, _with_gold(columns))
    if is_from_summarize(sample):
        return SummaryLayout(source, columns)
    return _found_layout(source, columns, sample)


def is_from_summarize(sample: Sequence[Row]) -> bool:
    return "summary" in _headings(sample) and bool(find_column("signature", sample[0].whole_row))


def _headings(sample: Sequence[Row]) -> dict[str, str]:
    """Rows of JSON may differ in their columns, so these are gathered from all of the sample."""
    return {ours: name for row in sample for ours, name in row.headings.items()}


def _spare(sample: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in sample for name in row.spare))


def _with_gold(columns: Columns) -> Columns:
    """In a data set, "summary" is the reference. It is an output only when no other column is."""
    return {**columns, "reference": [*columns["reference"], "summary"]}


def _found_layout(source: Mapped, columns: Columns, sample: Sequence[Row]) -> SummaryLayout:
    """Refuses where two columns could be the output, since scoring the wrong one would go unnoticed."""
    headings, spare = _headings(sample), _spare(sample)
    has_system = "system" in headings or "system" in source.constants
    has_reference = "reference" in headings
    aliases = {key(alias) for alias in columns["summary"]}
    used = [row.headings["summary"] for row in sample if "summary" in row.headings]
    # Columns with a usual name such as `prediction`, those such as `summary_1`, and those of any other prose.
    usual = [name for name in dict.fromkeys([*used, *spare]) if key(name) in aliases]
    marked = [name for name in spare if name not in usual and is_marked_summary(sample, name)]
    prose = [name for name in spare if name not in usual and may_be_output(sample, name)]

    if len(marked) > 1 and not (usual and has_system):
        return _side_by_side(source, _with_gold(columns), sample, marked)
    if not usual:
        if len(prose) > 1 and not has_system:
            return _side_by_side(source, columns, sample, prose)
        if marked:
            return _side_by_side(source, columns, sample, marked)
        advice = "Name it with --map summary=COLUMN, and repeat that if each system has a column."
        raise no_such_column(source.name, "summary", list(sample[0].whole_row), None, advice)

    gold = find_column("summary", usual)
    if gold and len(usual) == 2 and not marked and not has_reference:
        output = next(name for name in usual if name != gold)
        source.notes.remark(f"'{output}' is read as the system's output, and '{gold}' as the reference.")
        return SummaryLayout(source, {**columns, "summary": [output], "reference": [gold]})

    rivals = [*usual, *marked]
    # With no reference in the table, the usual name may be the reference's, and other prose the output.
    if not has_reference:
        rivals += [name for name in prose if not has_system or (gold and hints_at_output(name))]
    if len(rivals) > 1:
        raise _which_output(source, list(dict.fromkeys(rivals)), gold)
    if gold and prose and not has_reference and "rater" not in headings:
        advice = option("--map", f"summary={prose[0]}")
        source.notes.remark(
            f"'{gold}' is read as the system's output. If '{prose[0]}' is that, add {advice}."
        )
    return SummaryLayout(source, columns)


def _which_output(source: Mapped, rivals: Sequence[str], gold: str) -> BadColumns:
    likeliest = next(name for name in rivals if name != gold)
    return BadColumns(
        source.name,
        f"each of {quoted(rivals)} could be the system's output. Say which is, as in "
        f"{option('--map', f'summary={likeliest}')}, and repeat that if each system has a column.",
    )


def _side_by_side(
    source: Mapped, columns: Columns, sample: Sequence[Row], names: Sequence[str]
) -> SummaryLayout:
    several = summary_columns(source, sample, names, _spare(sample))
    if len(several) > 1:
        columns = {**columns, "system": []}
    return SummaryLayout(source, {**columns, "summary": []}, several)
