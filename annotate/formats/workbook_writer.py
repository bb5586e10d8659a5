"""Writing the blinded spreadsheet that an expert fills in. `workbook` reads it when it comes back."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext

from annotate.designs import Criterion, Design, Sheet
from annotate.formats.xlsx_text import write_text

# The columns before the criteria, with their widths in characters.
FIXED = {"Screen": 9, "No.": 5, "Request": 22, "Source": 90, "Summary": 55}
SCREEN, NUMBER, REQUEST, SOURCE, SUMMARY = range(len(FIXED))
INSTRUCTIONS_WIDTH = 110
# In points. Excel allows no taller row.
MAX_ROW_HEIGHT = 409
CUT_NOTE = "Cut here: read the rest on the site."
WRAPPED = {"text_wrap": True, "valign": "top"}


def heading(criterion: Criterion) -> str:
    """It is never translated, so that a file can be sent back from a page in any language."""
    return f"{criterion.name} ({criterion.kind.column_hint(criterion)})"


def write_workbook(design: Design, sheets: Mapping[int, Sheet]) -> bytes:
    """`sheets` are by the number that identifies each screen when the file comes back."""
    from xlsxwriter import Workbook  # A web process loads this only when someone asks for a spreadsheet.

    by_page: dict[int, dict[int, Sheet]] = defaultdict(dict)
    for number, sheet in sheets.items():
        by_page[design.pages.index(sheet.page)][number] = sheet
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _write_instructions(book, design)
        for page in sorted(by_page):
            _write_part(book, f"Part {page + 1}", by_page[page])
    return file.getvalue()


def _write_instructions(book: Any, design: Design) -> None:
    lines = [
        design.shown_instructions,
        gettext(
            "Fill in the shaded cells of each part. Leave a screen blank to do it later, "
            "or give it only a comment to report it as broken."
        ),
    ]
    for criterion in design.criteria:
        points = enumerate(criterion.shown_anchors, 1)
        anchors = "; ".join(f"{point} = {label}" for point, label in points if label)
        lines.append(f"{heading(criterion)}: {criterion.shown_question} {anchors}")
        if more := criterion.kind.cell_help(criterion):
            lines.append(more)
    lines += filter(str.strip, design.guidelines.split("\n\n"))
    tab, style = book.add_worksheet("Instructions"), book.add_format(WRAPPED)
    tab.set_column(0, 0, INSTRUCTIONS_WIDTH)
    for row, line in enumerate(lines):
        write_text(tab, row, 0, line, CUT_NOTE, style)
        tab.set_row(row, min(MAX_ROW_HEIGHT, _height(line, INSTRUCTIONS_WIDTH) + 12))


def _write_part(book: Any, title: str, sheets: Mapping[int, Sheet]) -> None:
    """One page of the design, with a row for each text of each screen."""
    tab, page = book.add_worksheet(title), next(iter(sheets.values())).page
    plain = book.add_format(WRAPPED)
    bold = book.add_format(WRAPPED | {"bold": True})
    shaded = book.add_format(WRAPPED | {"bg_color": "#FFF6D6"})
    # A cell for typed text has the format "Text", or a spreadsheet would turn "2,10" into a number.
    typed = book.add_format(WRAPPED | {"bg_color": "#FFF6D6", "num_format": "@"})
    widths = dict(FIXED)
    for criterion in page.criteria:
        widths[heading(criterion)] = 40 if criterion.kind.cell_help(criterion) else 18
    widths["Comment"] = 30
    for column, (name, width) in enumerate(widths.items()):
        write_text(tab, 0, column, name, CUT_NOTE, bold)
        tab.set_column(column, column, width, None, {"hidden": column == SOURCE and not page.show_source})
    tab.freeze_panes(1, 0)

    first = 1
    for number, sheet in sheets.items():
        last = _write_texts(tab, first, number, sheet, plain)
        for column, criterion in enumerate(page.criteria, len(FIXED)):
            question = next(each for each in sheet.questions if each.criterion == criterion)
            choices = list(criterion.kind.cell_choices(question))
            for row in range(first, last + 1):
                tab.write_blank(row, column, None, shaded if choices else typed)
            if choices:
                tab.data_validation(first, column, last, column, {"validate": "list", "source": choices})
        first = last + 1


def _write_texts(tab: Any, first: int, number: int, sheet: Sheet, style: Any) -> int:
    """Write what one screen shows, from the row `first`. Returns its last row."""
    texts = _rows(sheet)
    last = first + len(texts) - 1
    request = "" if sheet.control == "none" else f"{sheet.control}: {sheet.value}"
    for column, text in ((REQUEST, request), (SOURCE, sheet.source)):
        if last > first:
            tab.merge_range(first, column, last, column, "", style)
        write_text(tab, first, column, text, CUT_NOTE, style)
    share_of_source = _height(sheet.source, FIXED["Source"]) / len(texts)
    for row, (position, text) in enumerate(texts.items(), first):
        tab.write_number(row, SCREEN, number, style)
        tab.write_number(row, NUMBER, position, style)
        write_text(tab, row, SUMMARY, text, CUT_NOTE, style)
        tab.set_row(row, min(MAX_ROW_HEIGHT, max(_height(text, FIXED["Summary"]), share_of_source)))
    return last


def _rows(sheet: Sheet) -> dict[int, str]:
    """The rows that all of the screen's kinds need. A kind may add a row, or add to a row's text."""
    plain = dict(enumerate(sheet.texts, 1))
    rows: dict[int, str] = {}
    for criterion in sheet.page.criteria:
        for number, text in criterion.kind.rows(criterion, sheet.texts).items():
            if number not in rows or text != plain.get(number):
                rows[number] = text
    return rows


def _height(text: str, width: int) -> int:
    """The height in points that a text needs in a column of this many characters."""
    lines = sum(max(1, math.ceil(len(line) / width)) for line in text.split("\n"))
    return 15 * lines + 5
