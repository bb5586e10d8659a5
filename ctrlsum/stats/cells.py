"""The cells of a table."""

import re

from ctrlsum.stats.wording import UNDEFINED

FIGURE = r"-?\d+(?:\.\d+)?%?"
NUMERIC = re.compile(rf"(?:< )?{FIGURE}(?: (?:to|±) {FIGURE})?\*?", re.ASCII)


class FigureCell(str):
    """A figure with its interval and marks. It is plain text too, for formats that cannot style the parts."""

    figure: str
    interval: str
    marks: str
    bold: bool

    def __new__(cls, figure: str, interval: str = "", marks: str = "", bold: bool = False) -> "FigureCell":
        text = f"{figure} {interval}".strip()
        if marks:
            text += marks if marks == "*" else f" {marks}"
        cell = super().__new__(cls, text)
        cell.figure, cell.interval, cell.marks, cell.bold = figure, interval, marks, bold
        return cell


def is_figure(cell: str) -> bool:
    return cell in (UNDEFINED, "") or bool(NUMERIC.fullmatch(cell))
