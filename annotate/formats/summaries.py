"""Which columns hold the summaries: one with a column that names the system, or several side by side."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

from annotate.formats import status
from annotate.formats.articles import is_extra_reference
from annotate.formats.files import BadColumns
from annotate.formats.headers import Columns, no_such_column
from annotate.formats.mapped import Mapped
from annotate.formats.names import (
    bare,
    has_word,
    is_answer,
    is_input,
    key,
    option,
    quoted,
    tidy,
    word_set,
    words_of,
)
from annotate.formats.rows import Row, is_blank
from annotate.formats.tables import find_column, first_rows, read_table
from annotate.formats.unread import SYSTEM_WORDS, without_unread

SUMMARY_WORDS = word_set("""
    summary summ sum output candidate prediction pred hypothesis hypo generation generated decoded response
""")
PLACES = word_set("left right first second third top bottom")
# Prose under one of these names is not a system's output.
NOT_AN_OUTPUT = word_set("""
    reference references ref gold target highlights truth title headline url prompt instruction instructions
    question query topic keywords phrases note notes comment comments feedback explanation rationale reason
    justification description article document source input provenance signature date time author
""")
_FILLERS = word_set("text name id type of for")
PROSE_WORDS = 3


@dataclass(frozen=True)
class SummaryColumn:
    name: str
    # The words that tell it from the others, such as "1" in `summary_1` or "bart" in `bart_output`.
    mark: tuple[str, ...]
    # The column that names its system in each row. Without one, the system is named after this column.
    system_column: str = ""
    # Where a row shows several articles, the column that has this summary's.
    article_column: str = ""

    @property
    def system(self) -> str:
        return bare(self.name).lower() if is_input(self.name) else self.name


@dataclass(frozen=True)
class SummaryLayout:
    """The columns to read a table with. `side_by_side` is empty if the column 'summary' has the summaries."""

    source: Mapped
    columns: Columns
    side_by_side: Sequence[SummaryColumn] = ()

    @property
    def used(self) -> set[str]:
        columns = ((each.name, each.system_column, each.article_column) for each in self.side_by_side)
        return set(filter(None, chain.from_iterable(columns)))

    def rows(self, required: Collection[str] = (), *, look: bool = False) -> Iterator[Row]:
        """The file's rows that count. With `look`, the file's notes learn nothing from this pass."""
        source = self.source.for_a_look() if look else self.source
        required = () if self.side_by_side else ["summary", *required]
        rows = status.counted_rows(source, read_table(source, {**self.columns, **status.COLUMNS}, required))
        return without_unread(source, rows, {"system", "criterion"} & self.columns.keys(), self.used)

    def split(self, row: Row) -> list[Row]:
        """A row for each summary in `row`, with its cells 'summary' and 'system'."""
        rows = []
        for column in self.side_by_side:
            if column.system_column:
                system = row.whole_row.get(column.system_column)
                row.notes.roles[column.name] = "summary"
                row.notes.roles[column.system_column] = f"the system of '{column.name}'"
            elif len(self.side_by_side) == 1 and "system" in row.cells:
                system = row.cells["system"]
                row.notes.roles[column.name] = "summary"
            else:
                system = column.system
                row.notes.roles[column.name] = f"summaries of the system '{system}'"
            cells = {"summary": row.whole_row.get(column.name), "system": system}
            if column.article_column:
                cells["article"] = row.whole_row.get(column.article_column)
                row.notes.roles[column.article_column] = f"the article of '{column.name}'"
            rows.append(row.with_cells(**cells))
        return rows or [row]


def summary_layout(source: Mapped, columns: Columns) -> SummaryLayout:
    sample = first_rows(source, columns)
    headings = {ours: name for row in sample for ours, name in row.headings.items()}
    spare = list(dict.fromkeys(name for row in sample for name in row.spare))
    article = headings.get("article", "")
    if (
        key(article) in ("source", "input")
        and not source.decides("article")
        and not is_prose(sample, article)
    ):
        columns = {**columns, "article": []}  # It says where the article came from.
    if len(chosen := source.chosen("summary")) > 1:
        names = [find_column(name, [*spare, *headings.values()]) for name in chosen]
        return _side_by_side(source, _with_gold(columns), sample, names, spare)
    if chosen:
        return SummaryLayout(source, _with_gold(columns))
    if "summary" in headings and find_column("signature", sample[0].whole_row):
        return SummaryLayout(source, columns)  # As `summarize` writes it.
    return _found_layout(source, columns, sample, headings, spare)


def _with_gold(columns: Columns) -> Columns:
    """In a data set, "summary" is the reference. It is an output only when no other column is."""
    return {**columns, "reference": [*columns["reference"], "summary"]}


def _found_layout(
    source: Mapped, columns: Columns, sample: Sequence[Row], headings: dict[str, str], spare: Sequence[str]
) -> SummaryLayout:
    """Refuses where two columns could be the output, since scoring the wrong one would go unnoticed."""
    aliases = {key(alias) for alias in columns["summary"]}
    used = [row.headings["summary"] for row in sample if "summary" in row.headings]
    has_system = "system" in headings or "system" in source.constants
    # Names such as `prediction`, then such as `summary_1` or `bart_output`, then any other that holds prose.
    plain = [name for name in dict.fromkeys([*used, *spare]) if key(name) in aliases]
    marked = [name for name in spare if name not in plain and is_marked_summary(sample, name)]
    others = [] if has_system else [name for name in spare if _may_be_output(sample, name)]
    if len(marked) > 1 and not (plain and has_system):
        return _side_by_side(source, _with_gold(columns), sample, marked, spare)
    if not plain and (marked or len(others) > 1):
        return _side_by_side(source, columns, sample, others if len(others) > 1 else marked, spare)
    if not plain:
        advice = "Name it with --map summary=COLUMN, and repeat that if each system has a column."
        raise no_such_column(source.name, "summary", list(sample[0].whole_row), None, advice)
    gold = find_column("summary", plain)
    if gold and len(plain) == 2 and not marked and "reference" not in headings:
        output = next(name for name in plain if name != gold)
        source.notes.remark(f"'{output}' is read as the system's output, and '{gold}' as the reference.")
        return SummaryLayout(source, {**columns, "summary": [output], "reference": [gold]})
    rivals = list(dict.fromkeys([*plain, *marked, *([] if "reference" in headings else others)]))
    if len(rivals) > 1:
        likeliest = next(name for name in rivals if name != gold)
        raise BadColumns(
            source.name,
            f"each of {quoted(rivals)} could be the system's output. Say which is, as in "
            f"{option('--map', f'summary={likeliest}')}, and repeat that if each system has a column.",
        )
    return SummaryLayout(source, columns)


def is_prose(sample: Sequence[Row], column: str, words: int = PROSE_WORDS) -> bool:
    """Whether the column's filled cells typically hold so many words."""
    cells = (row.whole_row.get(column) for row in sample)
    texts = [" ".join(map(str, cell)) if isinstance(cell, list) else cell for cell in cells]
    # Scripts without spaces have a word every few characters.
    lengths = [
        len(text.split()) if text.isascii() else max(len(text.split()), len(text) // 6)
        for text in texts
        if isinstance(text, str) and not is_blank(text) and not text.startswith(("{", "[{"))
    ]
    return bool(lengths) and median(lengths) >= words


def mark_of(name: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(name) if word not in SUMMARY_WORDS | SYSTEM_WORDS | _FILLERS)


def is_place(mark: Sequence[str]) -> bool:
    """Whether a mark says where a summary stood, and nothing of its system."""
    return len(mark) == 1 and (mark[0].isdigit() or len(mark[0]) == 1 or mark[0] in PLACES)


def _what_it_names(name: str) -> str:
    """The last such word decides: `model_1_output` is a summary, and `summary_1_model` a system."""
    for word in reversed(words_of(name)):
        if word in SUMMARY_WORDS:
            return "summary"
        if word in SYSTEM_WORDS:
            return "system"
    return ""


def is_marked_summary(sample: Sequence[Row], name: str) -> bool:
    if is_answer(name) or has_word(name, NOT_AN_OUTPUT | {"id", "name", "type"}):
        return False
    stands_at_a_place = is_place(mark_of(name))
    if _what_it_names(name) == "system":  # `system_1` may hold a system's name, or what it wrote.
        return stands_at_a_place and is_prose(sample, name, 2 * PROSE_WORDS)
    if stands_at_a_place and words_of(name)[0] == "text":  # Beside `model_1`, `text_1` is what it wrote.
        names = list(sample[0].whole_row)
        has_summary = any(_what_it_names(each) == "summary" for each in names)
        return not has_summary and bool(_system_column(name, names))
    if _what_it_names(name) != "summary" or _holds_numbers(sample, name):
        return False
    return is_prose(sample, name, 1 if stands_at_a_place else PROSE_WORDS)


def _holds_numbers(sample: Sequence[Row], name: str) -> bool:
    cells = [tidy(row.whole_row.get(name)) for row in sample]
    return all(re.fullmatch(r"[-\d.,]*|na|n/a|yes|no|\d ?[-:(].*", cell.lower()) for cell in cells)


def _may_be_output(sample: Sequence[Row], name: str) -> bool:
    is_something_else = has_word(name, NOT_AN_OUTPUT) or is_extra_reference(name) or status.is_status(name)
    is_batch = any(map(is_answer, sample[0].whole_row))
    is_list = any(isinstance(row.whole_row.get(name), list) for row in sample)
    return not is_something_else and not is_batch and not is_list and is_prose(sample, name)


def _side_by_side(
    source: Mapped, columns: Columns, sample: Sequence[Row], names: Sequence[str], spare: Sequence[str]
) -> SummaryLayout:
    # A form that shuffles the summaries reports their systems among its answers.
    rest = [
        name for name in spare if name not in names and not (is_answer(name) and _holds_numbers(sample, name))
    ]
    if len(names) == 1:
        system_columns = [_system_column(names[0], rest)]
    elif chosen := source.chosen("system"):
        if len(chosen) != len(names):
            cause = f"give --map system=COLUMN once for each of {quoted(names)}, in that order."
            raise BadColumns(source.name, cause)
        system_columns = [find_column(name, spare) for name in chosen]
    else:
        system_columns = [_system_column(name, rest) for name in names]
    has_article = any("article" in row.cells for row in sample)
    several = [
        SummaryColumn(name, mark_of(name), system, "" if has_article else _article_column(name, rest))
        for name, system in zip(names, system_columns, strict=True)
    ]
    if len(several) > 1:
        if "system" in source.constants:
            raise BadColumns(
                source.name, f"--system gives one name, but each of {quoted(names)} is a system."
            )
        columns = {**columns, "system": []}
        _check_unnamed(source, sample, [each for each in several if not each.system_column], rest)
    return SummaryLayout(source, {**columns, "summary": []}, several)


def _system_column(summary: str, spare: Sequence[str]) -> str:
    named = (name for name in spare if _what_it_names(name) == "system")
    matching = (name for name in named if mark_of(name) == mark_of(summary))
    return next(matching, "")


def _article_column(summary: str, spare: Sequence[str]) -> str:
    mark = mark_of(summary)
    names = ("_".join([word, *mark]) for word in ("article", "document", "doc", "source", "text"))
    return next(filter(None, (find_column(name, spare) for name in names)), "") if is_place(mark) else ""


def _check_unnamed(
    source: Mapped, sample: Sequence[Row], unnamed: Sequence[SummaryColumn], spare: Sequence[str]
) -> None:
    """Summaries are usually shuffled, so a place stands for a system only if no input says otherwise."""
    places = [each for each in unnamed if is_place(each.mark)]
    if not places:
        return
    marks = {each.mark[0] for each in places}
    for name in spare:
        is_about_a_place = is_input(name) and has_word(name, marks) and not is_prose(sample, name)
        if is_about_a_place or has_word(name, word_set("order shuffle shuffled swap swapped flip flipped")):
            raise BadColumns(
                source.name,
                f"'{name}' may say which system wrote each of {quoted(each.name for each in places)}. "
                "Name each one's column in that order, as in --map system=FIRST system=SECOND, "
                f"or leave it out with {option('--ignore', name)}.",
            )
    source.notes.remark(
        f"No column names the systems of {quoted(each.name for each in places)}, so each column counts as "
        "one system. If the summaries were shuffled, that is wrong."
    )
