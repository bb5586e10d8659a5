"""A researcher's own list of items, as a table or as typed text."""

import csv
import io
from collections.abc import Sequence

from annotate.designs.plan import ListedItem
from annotate.designs.rules import MAX_LISTED_ITEMS
from annotate.errors import Refused
from annotate.formats import articles
from annotate.formats.requests import MAX_VALUE
from annotate.formats.tables import Source, read_table

TOO_MANY = f"A list can have at most {MAX_LISTED_ITEMS:,} entries."
COLUMNS = {"id": articles.COLUMNS["id"], "control": ["control"], "value": ["value"]}


def read_item_table(source: Source) -> tuple[ListedItem, ...]:
    """An entry that is repeated, as in a table with a row for each system, counts once."""
    entries: dict[ListedItem, None] = {}
    for row in read_table(source, COLUMNS, ["id"]):
        value = row.text("value", MAX_VALUE, required=False)
        entries[_entry(row.name("id"), row.name("control", required=False), value)] = None
        if len(entries) > MAX_LISTED_ITEMS:
            raise Refused(TOO_MANY)
    return tuple(entries)


def parse_item_list(text: str) -> tuple[ListedItem, ...]:
    """An article's id a line. Cells pasted from a spreadsheet may add a control and its value."""
    entries: dict[ListedItem, None] = {}
    rows = csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)
    try:
        for cells in rows:
            if "".join(cells[3:]).strip():
                raise Refused(f"Line {rows.line_num} has more than an id, a control and a value.")
            if "".join(cells).strip():
                entries[_entry(*cells[:3])] = None
    except csv.Error as error:
        raise Refused(f"Line {rows.line_num} cannot be read: {error}.") from error
    if len(entries) > MAX_LISTED_ITEMS:
        raise Refused(TOO_MANY)
    return tuple(entries)


def _entry(article: str, control: str = "", value: str = "") -> ListedItem:
    control, value = control.strip().lower(), value.strip()
    if control == "length":
        value = value.removesuffix(".0")
    return ListedItem(article.strip(), control, "" if control == "none" else value)


def item_list_text(entries: Sequence[ListedItem]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for entry in entries:
        is_request = entry.control or entry.value
        writer.writerow([entry.article, entry.control, entry.value] if is_request else [entry.article])
    return text.getvalue().removesuffix("\n")
