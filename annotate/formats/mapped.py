"""A file together with what the user says about it, which overrides what the reader would decide."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from annotate.errors import Refused
from annotate.formats.files import detect_encoding, read_lines, require_encoding
from annotate.formats.notes import FileNotes

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
# The fields of `Mapped` that every command, the upload form and the API offer under these names.
OVERRIDES = ("sheet", "header_row", "encoding", "separator", "ignore", "where", "recode")


@dataclass(frozen=True)
class Mapped:
    path: Path
    # The file's name for some of our columns. An empty name leaves ours out, and a wide table has several.
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    # A value for every row, in place of a column.
    constants: Mapping[str, str] = field(default_factory=dict)
    # A sheet's name or number.
    sheet: str = ""
    header_row: int | None = None
    encoding: str = ""
    # A key of `SEPARATORS`, or the character itself.
    separator: str = ""
    # Columns to read as if they were not there.
    ignore: Sequence[str] = ()
    # COLUMN=VALUE: only the rows that meet them all are read.
    where: Sequence[str] = ()
    # WORD=NUMBER: the score that a word stands for. With no number, the word marks a missing score.
    recode: Sequence[str] = ()
    # For a preview, which reads no more rows than this.
    limit: int | None = None
    notes: FileNotes = field(default_factory=FileNotes, compare=False)
    # The encoding of each file, so that a second pass need not detect it again.
    detected: dict[Path, str] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if any("=" not in condition for condition in self.where):
            raise Refused("--where takes COLUMN=VALUE, such as --where criterion=Fluency.")
        if any("=" not in pair for pair in self.recode):
            raise Refused("--recode takes WORD=NUMBER, such as --recode Good=4.")
        if self.header_row is not None and self.header_row < 1:
            raise Refused("--header-row takes a row's number, counted from 1.")
        if len(self.separator) > 1 and self.separator not in SEPARATORS:
            raise Refused(f"--separator takes one character, or one of: {', '.join(SEPARATORS)}.")
        if self.encoding:
            require_encoding(self.encoding)

    @classmethod
    def of(cls, source: "Mapped | Path") -> "Mapped":
        return source if isinstance(source, Mapped) else cls(source)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def where_columns(self) -> list[str]:
        """The columns that `where` names, as the user typed them."""
        return [condition.partition("=")[0] for condition in self.where]

    def chosen(self, ours: str) -> list[str]:
        """The columns that the user has named as `ours`."""
        theirs = self.columns.get(ours, ())
        return [name for name in ([theirs] if isinstance(theirs, str) else theirs) if name]

    def decides(self, ours: str) -> bool:
        """Whether the user has settled this column, so that the reader is not to look for it."""
        return ours in self.columns or ours in self.constants

    def for_a_look(self) -> Self:
        """A copy for looking ahead, which leaves these notes as they are."""
        return replace(self, notes=FileNotes())

    def encoding_of(self, path: Path) -> str:
        if not self.encoding and path not in self.detected:
            self.detected[path] = detect_encoding(path)
        encoding = self.encoding or self.detected[path]
        self.note_encoding(encoding)
        return encoding

    def note_encoding(self, encoding: str) -> None:
        """The files of one folder may differ in their encodings."""
        named = f"{encoding} ({'as given' if self.encoding else 'detected'})"
        earlier = self.notes.layout.setdefault("Encoding", named)
        if named not in earlier:
            self.notes.layout["Encoding"] = f"{earlier}, {named}"

    def lines(self, path: Path | None = None, newline: str = "") -> Iterator[str]:
        """Of this file, or of one that belongs with it."""
        path = path or self.path
        encoding = self.encoding_of(path)
        wants_example = not self.encoding and not encoding.lower().startswith("utf")
        for line in read_lines(path, newline, encoding):
            if wants_example and not line.isascii():
                wants_example = False
                self._show_example(line, encoding)
            yield line

    def _show_example(self, line: str, encoding: str) -> None:
        start = next(place for place, letter in enumerate(line) if not letter.isascii())
        example = " ".join(line[max(0, start - 15) : start + 20].split())
        self.notes.remark(
            f"As {encoding}, the text reads “{example}”. If that is garbled, name the right --encoding. "
            "In a UTF-8 file with a stray byte, --encoding utf-8 finds the byte."
        )


Source = Path | Mapped


def parse_map(pairs: Iterable[str]) -> dict[str, str | list[str]]:
    """From `--map`. One of our columns may be named several times, for a wide table."""
    named: dict[str, list[str]] = {}
    for pair in pairs:
        ours, equals, theirs = pair.partition("=")
        if not equals:
            raise Refused("--map takes OURS=THEIRS, such as --map article=story.")
        named.setdefault(ours.strip(), []).append(theirs)
    return {ours: theirs[0] if len(theirs) == 1 else theirs for ours, theirs in named.items()}
