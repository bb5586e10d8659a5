"""A table as LaTeX that fits the page of a two-column paper, and needs no package.

A narrow table takes one column and a wider one both. Headings and long names are broken into lines. Columns
that still do not fit go into a second block under the first, and rows that do not fit into further tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ctrlsum.stats import latex_text
from ctrlsum.stats.cells import FigureCell, is_figure

# Widths are in ems of the table's font. They hold in the standard article class at 10 and 11 points.
COLUMN_WIDTH, PAGE_WIDTH = 22.5, 46.0
COLUMN_GAP = 0.9
# The widths at which a column of text is broken into lines, from the first choice to the last.
TEXT_WIDTHS = (18.0, 12.0, 8.0)
WAITING_FLOATS = 10
MAX_LINES, MAX_CELL_LINES = 38, 12

# With booktabs loaded these are its rules. Without it they are plain ones.
RULES = "".join(rf"\providecommand{{\{place}rule}}{{\hline}}" for place in ("top", "mid", "bottom"))
STYLE = r"\centering\small\setlength{\tabcolsep}{4pt}"


@dataclass(frozen=True)
class _Column:
    align: str
    width: float
    # Each of these is a list of lines of LaTeX.
    heading: list[str]
    cells: list[list[str]]


def table(
    caption: str, label: str, header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]
) -> str:
    cells = [[row[index] for row in rows] for index in range(len(header))]
    for text_width in TEXT_WIDTHS:
        columns = [_column(*each, text_width) for each in zip(header, cells, numeric, strict=True)]
        if _width(columns) <= PAGE_WIDTH:
            break
    # The leading columns of text name the row, so every block repeats them.
    naming = max(1, min(2, [*numeric, True].index(True)))
    if any(isinstance(cell, FigureCell) for row in rows for cell in row):
        naming = 1
    blocks = _blocks(columns, naming)
    environment = "table" if max(map(_width, blocks)) <= COLUMN_WIDTH else "table*"
    floats = []
    for number, tabulars in enumerate(_pages(blocks, len(rows))):
        ending = [rf"\caption{{{latex_text.paragraph(caption)}{' (Continued.)' if number else ''}}}"]
        if label and not number:
            ending.append(rf"\label{{{label}}}")
        body = "\n\\par\\medskip\n".join(tabulars)
        parts = [rf"\begin{{{environment}}}[tp]", RULES, STYLE, body, *ending, rf"\end{{{environment}}}", ""]
        floats.append("\n".join(parts))
        # LaTeX stops when too many floats are waiting for a page.
        if number % WAITING_FLOATS == WAITING_FLOATS - 1:
            floats.append("\\clearpage\n")
    return "".join(floats)


def _column(heading: str, cells: Sequence[str], numeric: bool, text_width: float) -> _Column:
    set_cells = [_cell(cell, text_width) for cell in cells]
    longest_word = max(map(latex_text.width, heading.split()), default=0.0)
    width = max([min(longest_word, text_width), 1.0, *(width for _, width in set_cells)])
    heading_lines = latex_text.lines(heading, width)
    if len(heading_lines) > 3:
        heading_lines = latex_text.lines(heading, max(width, text_width))
    width = max(width, *map(latex_text.width, heading_lines))
    return _Column(
        "r" if numeric else "l",
        width,
        [latex_text.escape(line) for line in heading_lines],
        [lines for lines, _ in set_cells],
    )


def _cell(cell: str, text_width: float) -> tuple[list[str], float]:
    """A cell's lines, and its width."""
    if isinstance(cell, FigureCell):
        text, width = latex_text.figures(cell.figure), 1.15 * latex_text.width(cell.figure)
        if cell.bold:
            text = rf"\textbf{{{text}}}"
        if cell.interval:
            text += rf" {{\scriptsize {latex_text.figures(cell.interval)}}}"
        if cell.marks == "*":
            # It takes no room, so that the figures of a column stay in line.
            text += r"\rlap{\textsuperscript{*}}"
        elif cell.marks:
            text += rf"\textsuperscript{{{latex_text.escape(cell.marks)}}}"
        return [text], width + 0.4 + 0.9 * latex_text.width(cell.interval) + 0.8 * latex_text.width(
            cell.marks
        )
    lines = [cell] if is_figure(cell) else latex_text.lines(cell, text_width)
    if len(lines) > MAX_CELL_LINES:
        # The end is kept, because it often tells two runs apart.
        lines = [*lines[: MAX_CELL_LINES - 4], "…", *lines[-3:]]
    return [latex_text.escape(line) for line in lines], max(map(latex_text.width, lines))


def _width(columns: Sequence[_Column]) -> float:
    return sum(column.width for column in columns) + COLUMN_GAP * (len(columns) - 1)


def _blocks(columns: list[_Column], naming: int) -> list[list[_Column]]:
    """The columns in as few blocks as fit the page, and as evenly as that allows."""
    names, rest = columns[:naming], columns[naming:]
    for count in range(1, len(rest) + 1):
        size = -(-len(rest) // count)
        blocks = [[*names, *rest[start : start + size]] for start in range(0, len(rest), size)]
        if size == 1 or max(map(_width, blocks)) <= PAGE_WIDTH:
            return blocks
    return [names]


def _pages(blocks: list[list[_Column]], rows: int) -> list[list[str]]:
    """The tabulars of each floating table."""
    pages: list[list[str]] = [[]]
    used = 0
    for block in blocks:
        heading = 1 + max(len(column.heading) for column in block)
        heights = [max(len(column.cells[row]) for column in block) for row in range(rows)]
        for chunk in _chunks(heights, MAX_LINES - heading):
            height = heading + sum(heights[row] for row in chunk)
            if pages[-1] and used + height + 1 > MAX_LINES:
                pages.append([])
                used = 0
            pages[-1].append(_tabular(block, chunk))
            used += height
    return pages


def _chunks(heights: list[int], room: int) -> list[list[int]]:
    chunks: list[list[int]] = [[]]
    used = 0
    for row, height in enumerate(heights):
        if chunks[-1] and used + height > room:
            chunks.append([])
            used = 0
        chunks[-1].append(row)
        used += height
    return chunks


def _tabular(block: list[_Column], rows: list[int]) -> str:
    heading = " & ".join(_stacked(column.heading, column.align, "b") for column in block)
    body = [" & ".join(_stacked(column.cells[row], column.align, "t") for column in block) for row in rows]
    return "\n".join(
        [
            rf"\begin{{tabular}}{{@{{}}{''.join(column.align for column in block)}@{{}}}}",
            r"\toprule",
            rf"{heading} \\",
            r"\midrule",
            *(rf"{row} \\" for row in body),
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def _stacked(lines: list[str], align: str, position: str) -> str:
    if len(lines) == 1:
        return lines[0]
    joined = r"\\".join(lines)
    return rf"\begin{{tabular}}[{position}]{{@{{}}{align}@{{}}}}{joined}\end{{tabular}}"
