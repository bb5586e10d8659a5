"""The published NEWTS layout: an article, two topics and two summaries a row."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Self

from annotate.formats import articles
from annotate.formats.articles import MAX_SUMMARY, ArticleRow, parse_article
from annotate.formats.rows import Row
from annotate.formats.status import counted_rows
from annotate.formats.tables import Mapped, Source, first_rows, read_table, require_known
from ctrlsum.checks import Attempt, TopicBrief

PAIRED = [name + which for name in ("tid", "words", "phrases", "sentences", "summary") for which in "12"]
HEADER = ["", "AssignmentId", "docId", "article", *PAIRED]
COLUMNS = (
    articles.COLUMNS
    | {"index": ["", "Unnamed: 0"], "AssignmentId": ["AssignmentId"], "status": ["AssignmentStatus"]}
    | {n: [n] for n in [*PAIRED, "verdict1", "verdict2"]}
)
# As Mechanical Turk names them in its batch results.
for _name in ("id", "article", *PAIRED):
    COLUMNS[_name] = [side + alias for side in ("", "Input.", "Answer.") for alias in COLUMNS[_name]]
MAX_WORDING = 2000
NOT_ACCEPTED = ("pending", "review", "reject", "uncounted")


@dataclass(frozen=True)
class Brief:
    """A request as a writer is told it. `tid` is its id in files, and `number` its id in the topic model.

    A request that the researcher typed has only `phrases`. Where nothing is requested, those are empty too.
    """

    tid: int | None
    number: int | None
    words: str
    phrases: str
    sentence: str

    @classmethod
    def typed(cls, request: str) -> Self:
        return cls(None, None, "", request, "")

    @property
    def is_typed(self) -> bool:
        return self.tid is None and bool(self.phrases)

    @property
    def label(self) -> str:
        """What researchers' pages call it."""
        return self.phrases or "No request"

    @property
    def topic(self) -> TopicBrief:
        return TopicBrief(self.number or 0, self.words, self.phrases, self.sentence)


@dataclass(frozen=True)
class NewtsRow:
    article: ArticleRow
    label: str
    assignment: str
    briefs: tuple[Brief, Brief]
    summaries: tuple[str, str]

    @property
    def number(self) -> int:
        return self.article.row.number

    @property
    def attempt(self) -> Attempt:
        return Attempt(self.article.text, (self.briefs[0].topic, self.briefs[1].topic), self.summaries)


def is_newts(path: Source) -> bool:
    first = first_rows(path, COLUMNS, 1)[0]
    return any(name in first.cells for name in PAIRED)


def read_newts(path: Source) -> Iterator[NewtsRow]:
    """Leaves out the rejected assignments of a Mechanical Turk batch."""
    source = Mapped.of(path)
    require_known(source, COLUMNS)
    return map(_parse, counted_rows(source, read_table(source, COLUMNS, ["article", *PAIRED])))


def _parse(row: Row) -> NewtsRow:
    labels = (row.name(name, required=False) for name in ("index", "AssignmentId"))
    first, second = (_summary(row, which) for which in "12")
    return NewtsRow(
        parse_article(row), next(labels), next(labels), (_brief(row, "1"), _brief(row, "2")), (first, second)
    )


def _summary(row: Row, which: str) -> str:
    """Imported summaries are accepted, so one that a full export marks as anything else is left out."""
    if row.name("verdict" + which, required=False).lower() in NOT_ACCEPTED:
        row.count("Summaries left out because their verdict is not 'accept'")
        return ""
    return row.text("summary" + which, MAX_SUMMARY, required=False)


def write_newts(
    file: IO[bytes],
    rows: Iterable[tuple[str, str, str, str, tuple[Brief, Brief], list[str]]],
    more: Sequence[str] = (),
) -> None:
    """Each row is its label, AssignmentId, docId, article, topics and summaries. Text is kept exact.

    The cells of any `more` columns follow a row's summaries.
    """
    file.write(_line([*HEADER, *more]))
    for *start, briefs, summaries in rows:
        topics = [
            getattr(brief, name) for name in ("tid", "words", "phrases", "sentence") for brief in briefs
        ]
        file.write(_line([*start, *topics, *summaries]))


def _line(cells: list[object] | list[str]) -> bytes:
    # The published file ends its lines with \n, but only a writer that ends them with \r\n quotes a lone \r.
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n").encode() + b"\n"


def _brief(row: Row, which: str) -> Brief:
    tid = row.whole("tid" + which)
    words, phrases = (row.text(name + which, MAX_WORDING) for name in ("words", "phrases"))
    return Brief(tid, tid, words, phrases, row.text("sentences" + which, MAX_WORDING, required=False))
