"""Tables of articles."""

import hashlib
import re
import string
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from annotate.formats.names import bare, key, quoted
from annotate.formats.prose import with_vague_names
from annotate.formats.rows import UNSTORABLE, Row, unpacked
from annotate.formats.tables import Mapped, Source, read_table, require_known

MAX_ARTICLE = 500_000
MAX_SUMMARY = 10_000
# Other columns are kept, since they may hold requests. A longer cell is no request.
MAX_KEPT_COLUMNS = 30
MAX_KEPT_CELL = 2000
# How spreadsheets and data frames write a missing value.
NO_REQUEST = {"n/a", "#n/a", "na", "nan", "none", "null"}

OTHER_ARTICLE_NAMES = ["article_text", "source_text", "input_text", "dialogue", "src"]
OTHER_REFERENCE_NAMES = [
    *("reference_summary", "reference_summaries", "ref_summary", "ref", "refs", "summaries", "target"),
    *("targets", "target_text", "target_summary", "tgt", "gold", "gold_summary", "ground_truth"),
    *("abstract_text", "reference_text", "ground_truth_summary", "gt_summary", "true_summary"),
    *("golden_summary", "expected", "expected_output", "expected_summary"),
]
COLUMNS = {
    "id": ["docId", "article_id", "document_id", "id", "key"],
    "article": ["article", "text", "document", "body", "content", *OTHER_ARTICLE_NAMES],
    "reference": ["reference", "highlights", "summary", "abstract", "references", *OTHER_REFERENCE_NAMES],
    "split": ["split"],
}
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation")
# A list under one of these names is several references, and under the next the sentences of one.
_SEVERAL = ("references", "refs", "referencesummaries", "summaries", "targets", "answer", "answers")
_SENTENCES = ("highlights", "abstract", "summary")
_NUMBERED_REFERENCE = re.compile(r"(ref|reference|target|gold)(summary)?(\d+|[a-d])")
_NOT_WORDS = (string.whitespace + string.punctuation).encode()


@dataclass(frozen=True)
class ArticleRow:
    row: Row
    key: str
    text: str
    reference: str
    split: str
    # Where the article has several references, those after the first.
    more_references: tuple[str, ...] = ()
    # The texts in its other columns, by the file's names for them.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """The same for texts that differ only in case, spacing and punctuation."""
        return hashlib.sha1(self.text.lower().encode().translate(None, _NOT_WORDS)).hexdigest()


def parse_article(row: Row) -> ArticleRow:
    text = row.prose("article", MAX_ARTICLE)
    # Without an id the text names itself, so that a second import recognises it.
    article_key = row.name("id", required=False) or hashlib.sha1(text.encode()).hexdigest()
    first, *more = references_of(row, MAX_ARTICLE, lists_are_several=False) or [""]
    return ArticleRow(row, article_key, text, first, _split(row, text), tuple(more))


def references_of(row: Row, limit: int, *, lists_are_several: bool) -> list[str]:
    """From the column 'reference' and any such as `reference_2`.

    `lists_are_several` settles what a list is when its column's name does not say.
    """
    heading = row.headings.get("reference", "reference")
    cells = [unpacked(row.cells.get("reference"))]
    if isinstance(cells[0], list):
        name = key(bare(heading))
        if name in _SEVERAL or (lists_are_several and name not in _SENTENCES):
            row.notes.remark(f"Each list in '{heading}' is read as several references.")
            cells = cells[0]
    for column in filter(is_extra_reference, row.spare):
        row.notes.roles[column] = "reference"
        cells.append(row.whole_row.get(column))
    rows = (row.with_cells(reference=cell) for cell in cells)
    texts = (each.prose("reference", limit, required=False, joint="\n") for each in rows)
    return [text for text in texts if text.strip()]


@lru_cache(maxsize=1024)
def is_extra_reference(column: str) -> bool:
    return bool(_NUMBERED_REFERENCE.fullmatch(key(bare(column))))


def _split(row: Row, text: str) -> str:
    """The file's or else, by the text's hash, a tenth each for test and validation."""
    if not (given := row.name("split", required=False).lower()):
        return {0: "test", 1: "validation"}.get(zlib.crc32(text.encode()) % 10, "train")
    if given not in SPLITS:
        raise row.error(f"'split' is {given!r}. Use train, validation or test, or rename the column.")
    return SPLITS[given]


def read_articles(path: Source) -> Iterator[ArticleRow]:
    source = Mapped.of(path)
    require_known(source, COLUMNS)
    kept: dict[str, list[str]] = {}

    def parse(row: Row) -> ArticleRow:
        columns = _other_columns(row)
        if len(kept) < MAX_KEPT_COLUMNS and columns.keys() - kept.keys():
            kept.update(columns)
            row.notes.layout["Kept for a campaign’s requests"] = quoted(list(kept))
            row.notes.kept = set(kept)
        return replace(parse_article(row), columns=columns)

    return map(parse, read_table(source, with_vague_names(source, COLUMNS), ["article"]))


def _other_columns(row: Row) -> dict[str, list[str]]:
    """A cell may hold a list of texts. Numbers, and whatever else is not text, are no requests."""
    found = {}
    for column in row.spare[:MAX_KEPT_COLUMNS]:
        if is_extra_reference(column) or len(column) > 100 or not column.isprintable():
            continue
        cell = unpacked(row.whole_row.get(column))
        texts = [text for text in (cell if isinstance(cell, list) else [cell]) if _could_be_request(text)]
        if texts:
            found[column] = texts
    return found


def _could_be_request(cell: object) -> bool:
    if not isinstance(cell, str) or len(cell) > MAX_KEPT_CELL or UNSTORABLE.search(cell):
        return False
    return cell.strip().casefold() not in NO_REQUEST and any(character.isalpha() for character in cell)
