"""Reading the blinded spreadsheet that an expert has filled in. `workbook_writer` made it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from django.utils.translation import gettext

from annotate.designs import Invalid, Sheet
from annotate.designs.kinds import BadAnswer
from annotate.designs.kinds.binary import WORDS
from annotate.designs.sheet import question_name
from annotate.errors import Refused
from annotate.formats.files import BadFile, readable
from annotate.formats.rows import UNSTORABLE
from annotate.formats.unpacking import Allowed
from annotate.formats.workbook_writer import FIXED, heading, write_workbook
from annotate.formats.xlsx import sheet_rows, workbook
from annotate.formats.xlsx_text import MAX_CELL
from annotate.languages.wording import grouped

# The imported names were defined here in release 0.1.
__all__ = ["FIXED", "MAX_CELL", "WORDS", "BadCells", "heading", "read_workbook", "write_workbook"]

# A screen's answers, or None where it has only a comment, which reports it as broken; and that comment.
Answers = tuple[dict[str, Any] | None, str]

MAX_ROWS = 50_000
MAX_COMMENT = 2000


class BadCells(Refused):
    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        super().__init__(gettext("Nothing was stored. Mend these cells and upload the file again."))


@dataclass
class Filled:
    """What was entered for one screen, and where each question's cell is."""

    data: dict[str, str] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)
    comment: str = ""


def read_workbook(path: Path, sheets: Mapping[int, Sheet]) -> dict[int, Answers]:
    """The answers and comment of each screen that was begun. `sheets` are all of this rater's screens."""
    filled: dict[int, Filled] = {}
    problems: list[str] = []
    with readable(path):
        for tab in workbook(path, _allowed(len(sheets))).worksheets:
            problems += _read_part(tab, sheets, filled)
    if not filled:
        raise BadFile(
            path.name,
            gettext("it has none of your screens. Upload the spreadsheet that you downloaded here."),
        )
    answers: dict[int, Answers] = {}
    for number, screen in filled.items():
        if screen.comment and not screen.data:
            answers[number] = None, screen.comment
        elif screen.data:
            try:
                answers[number] = sheets[number].parse(screen.data), screen.comment
            except Invalid as invalid:
                missing = gettext("Screen %(number)s, in a missing row or column") % {"number": number}
                problems += [
                    f"{screen.cells.get(name, missing)}: {why}" for name, why in invalid.problems.items()
                ]
    if problems:
        raise BadCells(problems[:50])
    return answers


def _allowed(screens: int) -> Allowed:
    """Several times what a spreadsheet of this many screens can need, whichever program has saved it."""
    return Allowed(size=2**22 + 300_000 * screens, tags=50_000 + 3000 * screens)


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
            yield gettext("%(cell)s: this is not one of your screens.") % {"cell": where["screen"]}
            continue
        sheet, screen = sheets[int(number)], filled.setdefault(int(number), Filled())
        # A note to the right of the table, under no heading, is taken as part of the comment.
        width = max(column for column, name in enumerate(header, 1) if name)
        notes = [cells.get("comment", ""), *texts[width:]]
        if comment := " ".join(filter(None, notes)):
            screen.comment = f"{screen.comment} {comment}".strip()[: MAX_COMMENT + 1]
            if len(screen.comment) > MAX_COMMENT:
                cell = where.get("comment", where["screen"])
                message = gettext("%(cell)s: shorten this screen's comments to %(limit)s characters.")
                yield message % {"cell": cell, "limit": grouped(MAX_COMMENT)}
        for index, criterion in enumerate(sheet.page.criteria, 1):
            column = heading(criterion).casefold()
            name = question_name(index, position if criterion.kind.about_each_text else None)
            if column not in cells:
                message = gettext("%(cell)s: the column '%(column)s' is missing.")
                yield message % {"cell": where["screen"], "column": heading(criterion)}
                continue
            screen.cells.setdefault(name, where[column])
            if not cells[column]:
                continue
            try:
                given = criterion.kind.read_cell(cells[column], position)
            except BadAnswer as problem:
                yield f"{where[column]}: {problem}"
                continue
            # A tie may be entered in both of its rows.
            if screen.data.setdefault(name, given) != given:
                message = gettext("%(cell)s: this question already has an answer in another row.")
                yield message % {"cell": where[column]}


def _plain(text: str) -> str:
    return text.casefold().removesuffix(".0")
