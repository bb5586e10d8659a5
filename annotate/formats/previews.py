"""Reading a table as an import would, without storing it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from annotate.errors import Refused
from annotate.formats.files import check_rows
from annotate.formats.kinds import KINDS, guess_kind
from annotate.formats.notes import FileNotes
from annotate.formats.tables import Mapped, Source, first_rows

MAX_COLUMNS = 256


@dataclass(frozen=True)
class PreviewColumn:
    name: str
    role: str
    cells: list[str]


@dataclass(frozen=True)
class Preview:
    kind: str
    names: list[str]
    rows: list[list[str]]
    # For each of our columns, the file's that is recognised as it.
    found: dict[str, str]
    notes: FileNotes = field(default_factory=FileNotes)
    # Why an import would stop, or nothing.
    problem: str = ""

    @property
    def used(self) -> list[PreviewColumn]:
        return [column for column in self._columns() if column.role]

    @property
    def unused(self) -> list[PreviewColumn]:
        return [column for column in self._columns() if not column.role]

    def _columns(self) -> Iterator[PreviewColumn]:
        for place, name in enumerate(self.names):
            role = self.notes.roles.get(name) or ("kept for requests" if name in self.notes.kept else "")
            yield PreviewColumn(name, role, [row[place] for row in self.rows])


def preview(source: Source, kind: str = "", default: str = "articles", count: int = 5) -> Preview:
    """Refuses only a file in which no table can be found. Any other fault is the preview's `problem`."""
    source = Mapped.of(source)
    # The table is shown even if what the user says of its columns is wrong.
    as_saved = replace(source.for_a_look(), columns={}, ignore=(), where=())
    kind = kind or guess_kind(replace(as_saved, columns=source.columns), default)
    sample = first_rows(as_saved, KINDS[kind].columns)
    names = list(islice(dict.fromkeys(name for row in sample for name in row.whole_row), MAX_COLUMNS))
    cells = [[_shown(row.whole_row.get(name)) for name in names] for row in sample[:count]]
    try:
        check_rows(KINDS[kind].read(source))
    except Refused as error:
        notes = source.notes if source.notes.rows else sample[0].notes
        notes.criteria = source.notes.criteria
        found = dict(notes.found)
        if not source.notes.rows:  # Which column has the summaries may be the very question.
            found.pop("summary", None)
            if name := notes.found.get("summary"):
                notes.roles[name] = ""
        return Preview(kind, names, cells, found, notes, str(error))
    return Preview(kind, names, cells, source.notes.found, source.notes)


def _shown(cell: object) -> str:
    return "" if cell is None else str(cell)[:200]
