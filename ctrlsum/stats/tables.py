"""Results as tables, for a page, a terminal, a paper or a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ctrlsum.stats.results import Analysis, Correlation
from ctrlsum.stats.wording import UNDEFINED, interval, number, p_value

_FIGURE = r"-?\d+(?:\.\d+)?%?"
_NUMERIC = re.compile(rf"(?:< )?{_FIGURE}(?: (?:to|±) {_FIGURE})?\*?", re.ASCII)
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # Braces keep these from being read as an option of the line break before, or joined into a ligature.
    **{character: "{" + character + "}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
}
# Beyond ASCII, what pdflatex sets with no package. Its default font encoding lacks the other Latin letters.
_TYPESET = set("±ßæÆœŒøØłŁı–—‘’“”…¡¿")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
_GREEK["λ"] = "lambda"  # Unicode spells it without the b


@dataclass(frozen=True)
class Table:
    """Cells are plain text. Each format escapes them in its own way."""

    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @property
    def numeric(self) -> tuple[bool, ...]:
        """For each column, whether it holds figures and so aligns right."""
        return tuple(
            column > 0
            and all(row[column] == UNDEFINED or _NUMERIC.fullmatch(row[column]) for row in self.rows)
            for column in range(len(self.header))
        )

    def latex(self) -> str:
        """A `table` environment that needs no package."""
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.header, *self.rows))
        columns = "".join("r" if numeric else "l" for numeric in self.numeric)
        tabular = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
        end = [r"\end{tabular}", rf"\caption{{{_latex(self.caption)}}}", r"\end{table}", ""]
        style = r"\centering\small\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.15}"
        return "\n".join([r"\begin{table}", style, *tabular, *end])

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


def _latex(text: str) -> str:
    if _NUMERIC.fullmatch(text):
        return text.replace("%", r"\%").replace("-", "$-$").replace("< ", "$<$\\,").replace("±", r"$\pm$")
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, text)))


def _latex_character(character: str) -> str:
    parts = unicodedata.normalize("NFD", character)
    base, mark = parts[0], parts[1:]
    if " " <= character <= "~" or character in _TYPESET:
        return _LATEX.get(character, character)
    if base.isascii() and base.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{base}}}"
    if character in _GREEK:
        return f"$\\{_GREEK[character]}$"
    return f"{{[U+{ord(character):04X}]}}"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", " ".join(text.split()))


def _inert(cell: str) -> str:
    runs = cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(("\t", "\r", "\n"))
    return "'" + cell if runs and not re.fullmatch(_FIGURE, cell, re.ASCII) else cell


def _table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> Table:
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
    return _table(caption, header, rows)


def _pairs(analysis: Analysis) -> Table:
    caption = (
        f"Differences in {analysis.measurement.noun}, A minus B. The interval and the adjusted p allow for "
        "both raters and items; the p is Holm-corrected. Welch's test is on item medians, uncorrected, and "
        "ignores raters."
    )
    if any(pair.weighted for pair in analysis.pairs):
        caption += " The busiest raters are weighted down, so a difference is not exactly that of the means."
    return _table(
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
    return _table(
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
        caption += " A positive offset is more lenient."
        header += [measurement.heading, "Offset"]
    rows = []
    for name, rater in analysis.raters.items():
        row = [name, str(rater.n)]
        if not measurement.relative:
            row += [number(rater.mean, scale), number(rater.offset, scale)]
        rows.append([*row, number(rater.correlation), rater.reason])
    return _table(caption, [*header, "Correlation"], rows)


def _position(analysis: Analysis) -> dict[str, Table]:
    bias, scale = analysis.position, analysis.scale
    if bias is None:
        return {}
    figures = number(bias.effect, scale), interval(bias.low, bias.high, scale), p_value(bias.p)
    table = _table(
        "Position bias: how a summary fares when shown first, minus when shown later.",
        ("Comparison", "Difference", "95% interval", "p"),
        [("First minus later", *figures, bias.reason)],
    )
    return {"position": table}


def correlation_table(correlations: Iterable[Correlation]) -> Table:
    return _table(
        "Automatic metrics against the mean rating, over all summaries pooled and over systems.",
        ("Metric", "Level", "n", "Pearson", "Spearman", "Kendall"),
        (
            (c.metric, c.level, str(c.n), number(c.pearson), number(c.spearman), number(c.kendall), c.reason)
            for c in correlations
        ),
    )
