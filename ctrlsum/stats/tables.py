"""Results as tables, for a page, a terminal, a paper or a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ctrlsum.stats import latex
from ctrlsum.stats.cells import FIGURE, FigureCell, is_figure
from ctrlsum.stats.results import Analysis, Correlation
from ctrlsum.stats.wording import interval, number, p_value


@dataclass(frozen=True)
class Table:
    """Cells are plain text. Each format escapes them in its own way."""

    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    # What a LaTeX document refers to it by. Only its letters and digits are kept.
    label: str = ""

    @property
    def numeric(self) -> tuple[bool, ...]:
        """For each column, whether it holds figures and so aligns right."""
        return tuple(
            column > 0
            and all(is_figure(row[column]) for row in self.rows)
            and any(row[column] for row in self.rows)
            for column in range(len(self.header))
        )

    def about(self, subject: str, notes: str = "") -> "Table":
        """A table leaves the page without its surroundings, so its caption must say what it is of."""
        caption = f"{subject[:1].upper()}{subject[1:]}. {self.caption}" if subject else self.caption
        label = f"{self.label} {subject}" if self.label else ""
        return replace(self, caption=f"{caption} {notes}".strip(), label=label)

    def latex(self) -> str:
        """One or more floating tables that fit a two-column paper. They use booktabs if it is loaded."""
        name = "-".join(re.findall("[a-z0-9]+", self.label.lower()))
        return latex.table(self.caption, name and f"tab:{name}", self.header, self.rows, self.numeric)

    def markdown(self) -> str:
        header, *rows = ([_markdown(cell) for cell in row] for row in (self.header, *self.rows))
        rule = ["---:" if numeric else "---" for numeric in self.numeric]
        lines = (f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
        return f"{''.join(lines)}\nTable: {_markdown(self.caption)}\n"

    def csv(self) -> str:
        """The header and rows. A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
        out = io.StringIO()
        csv.writer(out).writerows(map(_inert, row) for row in (self.header, *self.rows))
        return out.getvalue()


def _markdown(text: str) -> str:
    if isinstance(text, FigureCell) and text.bold:
        return f"**{text.figure}**{_escaped(text.removeprefix(text.figure))}"
    return _escaped(" ".join(text.split()))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", text)


def _inert(cell: str) -> str:
    runs = cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(("\t", "\r", "\n"))
    return "'" + cell if runs and not re.fullmatch(FIGURE, cell, re.ASCII) else cell


def as_before_csv(cell: str) -> str:
    """A cell of `Table.csv`, without the apostrophe that kept it from running as a formula."""
    return cell[1:] if cell and _inert(cell[1:]) == cell else cell


def with_notes(caption: str, header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> Table:
    """Each row ends in a note, which gets a column only if some row has one."""
    cells = [tuple(cell or "" for cell in row) for row in rows]
    if any(row[-1] for row in cells):
        return Table(caption, (*header, "Note"), tuple(cells))
    return Table(caption, tuple(header), tuple(row[:-1] for row in cells))


def tables(analysis: Analysis) -> dict[str, Table]:
    """The "systems", "pairs", "agreement" and "raters" tables, and "position" if there are positions."""
    made = {"systems": _systems, "pairs": _pairs, "agreement": _agreement, "raters": _raters}
    return {name: make(analysis) for name, make in made.items()} | _position(analysis)


def _systems(analysis: Analysis) -> Table:
    scale, measurement = analysis.scale, analysis.measurement
    header = ["System"]
    if measurement.second_figure:
        header.append(measurement.second_figure.column)
    header += [measurement.heading, "95% interval", "Items", "Ratings"]
    rows = []
    for name, system in analysis.systems.items():
        row: list[str | None] = [name]
        if measurement.second_figure:
            row.append(number(system.majority if measurement.is_share else system.mean_of_medians, scale))
        row += [number(system.mean, scale), interval(system.low, system.high, scale)]
        row += [str(system.n_items), str(system.n), system.reason]
        rows.append(row)
    caption = f"Systems, best first. {measurement.caption} Intervals allow for both raters and items."
    return with_notes(caption, header, rows)


def _pairs(analysis: Analysis) -> Table:
    caption = (
        f"Differences in {analysis.measurement.noun}, A minus B. The interval and the adjusted p allow for "
        "both raters and items, and the p is corrected for the number of pairs. Welch's test is on item "
        "medians, uncorrected, and ignores raters."
    )
    if any(pair.weighted for pair in analysis.pairs):
        caption += " The busiest raters are weighted down, so a difference is not exactly that of the means."
    return with_notes(
        caption,
        ("System A", "System B", "Difference", "95% interval", "Adjusted p", "Welch's p"),
        (
            (
                pair.a,
                pair.b,
                number(pair.difference, analysis.scale),
                interval(pair.low, pair.high, analysis.scale),
                p_value(pair.p_adjusted),
                p_value(pair.p_welch),
                "; ".join(filter(None, [pair.reason, pair.note])),
            )
            for pair in analysis.pairs
        ),
    )


def _agreement(analysis: Analysis) -> Table:
    reason = analysis.reasons.get
    caption = "Agreement between raters: 1 is perfect and 0 is chance."
    if analysis.measurement.single_pick:
        caption += " Kappa is over which system was picked."
    return with_notes(
        caption,
        ("Measure", "Value"),
        [
            ("Krippendorff's alpha (ordinal)", number(analysis.alpha_ordinal), reason("alpha_ordinal")),
            ("Fleiss' kappa", number(analysis.fleiss_kappa), reason("fleiss_kappa")),
        ],
    )


def _raters(analysis: Analysis) -> Table:
    scale, measurement = analysis.scale, analysis.measurement
    caption = "Each rater against the mean of the others who scored the same summaries."
    header = ["Rater", "Ratings"]
    # On a relative scale every rater has the same mean, so a mean and an offset would say nothing.
    if not measurement.relative:
        caption += f" A positive offset is {'stricter' if measurement.lower_is_better else 'more lenient'}."
        header += [measurement.heading, "Offset"]
    rows = []
    for name, rater in analysis.raters.items():
        row = [name, str(rater.n)]
        if not measurement.relative:
            row += [number(rater.mean, scale), number(rater.offset, scale)]
        rows.append([*row, number(rater.correlation), rater.reason])
    return with_notes(caption, [*header, "Correlation"], rows)


def _position(analysis: Analysis) -> dict[str, Table]:
    bias, scale = analysis.position, analysis.scale
    if bias is None:
        return {}
    figures = number(bias.effect, scale), interval(bias.low, bias.high, scale), p_value(bias.p)
    table = with_notes(
        "Position bias: how a summary fares when shown first, minus when shown later.",
        ("Comparison", "Difference", "95% interval", "p"),
        [("First minus later", *figures, bias.reason)],
    )
    return {"position": table}


def correlation_table(correlations: Iterable[Correlation]) -> Table:
    return with_notes(
        "Automatic metrics against the mean rating, over all summaries pooled and over systems.",
        ("Metric", "Level", "n", "Pearson", "Spearman", "Kendall"),
        (
            (c.metric, c.level, str(c.n), number(c.pearson), number(c.spearman), number(c.kendall), c.reason)
            for c in correlations
        ),
    )
