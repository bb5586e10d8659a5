"""Several summaries in one row, and the columns that say which system wrote each."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.formats.files import BadColumns
from annotate.formats.mapped import Mapped
from annotate.formats.names import bare, has_word, is_answer, is_input, option, quoted, word_set
from annotate.formats.prose import holds_scores, is_prose
from annotate.formats.rows import Row
from annotate.formats.summary_names import is_place, mark_of, system_column_of
from annotate.formats.tables import find_column

_SHUFFLE_WORDS = word_set("order shuffle shuffled swap swapped flip flipped")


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


def summary_columns(
    source: Mapped, sample: Sequence[Row], names: Sequence[str], spare: Sequence[str]
) -> list[SummaryColumn]:
    """Pairs each of the columns `names` with those among `spare` that hold its system and its article."""
    # A form that shuffles the summaries reports their systems among its answers.
    rest = [
        name for name in spare if name not in names and not (is_answer(name) and holds_scores(sample, name))
    ]
    if len(names) == 1:
        system_columns = [system_column_of(names[0], rest)]
    elif chosen := source.chosen("system"):
        if len(chosen) != len(names):
            cause = f"give --map system=COLUMN once for each of {quoted(names)}, in that order."
            raise BadColumns(source.name, cause)
        system_columns = [find_column(name, spare) for name in chosen]
    else:
        system_columns = [system_column_of(name, rest) for name in names]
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
        _check_unnamed(source, sample, [each for each in several if not each.system_column], rest)
    return several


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
        if is_about_a_place or has_word(name, _SHUFFLE_WORDS):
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
