"""The blinded spreadsheet that an expert fills in and sends back."""

import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from annotate.designs import Criterion, Design, Invalid, Sheet
from annotate.errors import Refused
from annotate.formats.files import BadFile, readable
from annotate.formats.rows import UNSTORABLE
from annotate.formats.tables import sheet_rows, workbook

# A screen's answers, or None where it has only a comment, which reports it as broken; and that comment.
Answers = tuple[dict[str, int] | None, str]

FIXED = {"Screen": 9, "No.": 5, "Request": 22, "Source": 90, "Summary": 55}
MAX_CELL = 32_000
MAX_ROWS = 50_000
MAX_COMMENT = 2000
WORDS = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}


class BadCells(Refused):
    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        super().__init__("Nothing was stored. Mend these cells and upload the file again.")


@dataclass
class Filled:
    """What was entered for one screen, and where each question's cell is."""

    data: dict[str, str] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)
    comment: str = ""


def heading(criterion: Criterion) -> str:
    how = {"ordinal": f"1-{len(criterion.anchors)}", "binary": "yes or no", "rank": "1 is best"}
    return f"{criterion.name} ({how.get(criterion.scale, 'mark one with x')})"


def write_workbook(design: Design, sheets: Mapping[int, Sheet]) -> bytes:
    """`sheets` are by the number that identifies each screen when the file comes back."""
    from openpyxl import Workbook  # A web process loads this only when someone asks for a spreadsheet.

    book = Workbook()
    guide = book.active
    guide.title = "Instructions"
    guide.column_dimensions["A"].width = 110
    lines = [
        design.instructions,
        "Fill in the shaded cells of each part. Leave a screen blank to do it later, "
        "or give it only a comment to report it as broken.",
    ]
    for criterion in design.criteria:
        anchors = "; ".join(f"{point} = {label}" for point, label in enumerate(criterion.anchors, 1) if label)
        lines.append(f"{heading(criterion)}: {criterion.question} {anchors}")
    for row, line in enumerate(lines, 1):
        _put(guide, row, 1, line)
        guide.row_dimensions[row].height = _height(line, 110) + 12
    ordered = sorted(sheets.items(), key=lambda pair: design.pages.index(pair[1].page))
    for part, screens in groupby(ordered, lambda pair: design.pages.index(pair[1].page)):
        _write_part(book.create_sheet(f"Part {part + 1}"), dict(screens))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _write_part(tab: Any, sheets: Mapping[int, Sheet]) -> None:
    from openpyxl.styles import Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    page = next(iter(sheets.values())).page
    widths = FIXED | {heading(criterion): 18 for criterion in page.criteria} | {"Comment": 30}
    for column, (name, width) in enumerate(widths.items(), 1):
        cell = _put(tab, 1, column, name)
        cell.font = Font(bold=True)
        tab.column_dimensions[cell.column_letter].width = width
        tab.column_dimensions[cell.column_letter].hidden = name == "Source" and not page.show_source
    tab.freeze_panes = "A2"
    rules: dict[str, Any] = {}
    row = 1
    for number, sheet in sheets.items():
        texts = sheet.questions[0].options if page.scale == "sentence" else dict(enumerate(sheet.texts, 1))
        _put(tab, row + 1, 3, f"{sheet.control}: {sheet.value}" if sheet.control != "none" else "")
        _put(tab, row + 1, 4, sheet.source)
        for column in (3, 4):
            tab.merge_cells(
                start_row=row + 1, end_row=row + len(texts), start_column=column, end_column=column
            )
        for position, text in texts.items():
            row += 1
            for column, value in ((1, number), (2, position), (5, text)):
                _put(tab, row, column, value)
            tab.row_dimensions[row].height = min(
                409, max(_height(text, 55), _height(sheet.source, 90) / len(texts))
            )
            for column, question in enumerate(sheet.questions[: len(page.criteria)], len(FIXED) + 1):
                binary = (
                    "yes,no" if question.criterion.scale == "binary" else ",".join(map(str, question.options))
                )
                allowed = binary if question.position else "x"
                if allowed not in rules:
                    rules[allowed] = DataValidation(
                        "list", formula1=f'"{allowed}"', allow_blank=True, showErrorMessage=True
                    )
                    tab.add_data_validation(rules[allowed])
                cell = _put(tab, row, column, None)
                cell.fill = PatternFill("solid", fgColor="FFF6D6")
                rules[allowed].add(cell)


def _put(tab: Any, row: int, column: int, value: str | int | None) -> Any:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    cell = tab.cell(row, column)
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    if isinstance(value, str):
        cut = " [Cut here: read the rest on the site.]" if len(value) > MAX_CELL else ""
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value[:MAX_CELL]) + cut
        cell.data_type = "s"  # Text that begins with = stays text.
    else:
        cell.value = value
    return cell


def _height(text: str, width: int) -> int:
    return 15 * sum(math.ceil(len(line) / width) or 1 for line in text.split("\n")) + 5


def read_workbook(path: Path, sheets: Mapping[int, Sheet]) -> dict[int, Answers]:
    """The answers and comment of each screen that was begun. `sheets` are all of this rater's screens."""
    filled: dict[int, Filled] = {}
    problems: list[str] = []
    with readable(path):
        for tab in workbook(path).worksheets:
            problems += _read_part(tab, sheets, filled)
    if not filled and not problems:
        raise BadFile(
            path.name, "it has none of your screens. Upload the spreadsheet that you downloaded here."
        )
    answers: dict[int, Answers] = {}
    for number, screen in filled.items():
        if screen.comment and not screen.data:
            answers[number] = None, screen.comment
        elif screen.data:
            try:
                answers[number] = sheets[number].parse(screen.data), screen.comment
            except Invalid as invalid:
                missing = f"Screen {number}, in a missing row or column"
                problems += [
                    f"{screen.cells.get(name, missing)}: {why}" for name, why in invalid.problems.items()
                ]
    if problems:
        raise BadCells(problems[:50])
    return answers


def _read_part(tab: Any, sheets: Mapping[int, Sheet], filled: dict[int, Filled]) -> Iterator[str]:
    from openpyxl.utils import get_column_letter

    header: list[str] = []
    for row, values in islice(sheet_rows(tab, 40), MAX_ROWS):
        texts = ["" if value is None else UNSTORABLE.sub("", str(value)).strip() for value in values]
        if not header:
            header = [text.casefold() for text in texts] if "screen" in map(str.casefold, texts) else []
            continue
        cells = dict(zip(header, texts, strict=False))
        where = {
            name: f"{tab.title}!{get_column_letter(column)}{row}" for column, name in enumerate(header, 1)
        }
        number, position = (_plain(cells.get(name, "")) for name in ("screen", "no."))
        if not any(texts):
            continue
        if not number.isdecimal() or int(number[:18]) not in sheets:
            yield f"{where['screen']}: this is not one of your screens."
            continue
        sheet, screen = sheets[int(number)], filled.setdefault(int(number), Filled())
        if comment := cells.get("comment"):
            screen.comment = f"{screen.comment} {comment}".strip()[: MAX_COMMENT + 1]
            if len(screen.comment) > MAX_COMMENT:
                yield f"{where['comment']}: shorten this screen's comments to {MAX_COMMENT:,} characters."
        picking = sheet.questions[0].position is None
        for index, criterion in enumerate(sheet.page.criteria, 1):
            column, name = heading(criterion).casefold(), "1" if picking else f"{index}-{position}"
            if column not in cells:
                yield f"{where['screen']}: the column '{heading(criterion)}' is missing."
                continue
            screen.cells.setdefault(name, where[column])
            if not (given := _plain(cells[column])):
                continue
            if name in screen.data:
                yield f"{where[column]}: this question already has an answer in another row."
            elif picking and given not in ("x", "1", "yes"):
                yield f"{where[column]}: mark one row of the screen with x, and leave the others empty."
            elif picking:
                screen.data[name] = position
            else:
                screen.data[name] = WORDS.get(given, given) if criterion.scale == "binary" else given


def _plain(text: str) -> str:
    return text.casefold().removesuffix(".0")
