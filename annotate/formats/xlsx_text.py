"""Writing users' text into a spreadsheet so that it stays text."""

from typing import Any

# Excel holds at most 32,767 characters in a cell.
MAX_CELL = 32_000


def write_text(tab: Any, row: int, column: int, text: str, cut_note: str, style: Any = None) -> None:
    """Write to an XlsxWriter worksheet. Text that is too long is cut, and ends with `cut_note`."""
    text = text.replace("\uffff", "\ufffd").replace("\ufffe", "\ufffd")  # XML cannot hold these two.
    if len(text) > MAX_CELL:
        text = f"{text[:MAX_CELL]} [{cut_note}]"
    elif text.endswith("</r>"):
        # XlsxWriter would take text that ends like this for its own markup.
        text += " "
    if text:
        tab.write_string(row, column, text, style)
