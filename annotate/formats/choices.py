"""Tables of side-by-side choices for `analyze`: an item, a rater, two systems and the winner."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from annotate.errors import Refused
from annotate.formats import ratings, status
from annotate.formats.files import BadFile
from annotate.formats.names import has_word, key, option, tidy, with_prefixes, word_set
from annotate.formats.rows import Row, is_blank
from annotate.formats.tables import Mapped, first_rows, read_table, require_known
from annotate.formats.unread import without_unread
from ctrlsum.stats import Choice

COLUMNS = {
    "item": ratings.COLUMNS["item"],
    "rater": ratings.COLUMNS["rater"],
    "a": with_prefixes(["a", "system_a", "model_a", "system_1", "model_1", "left"]),
    "b": with_prefixes(["b", "system_b", "model_b", "system_2", "model_2", "right"]),
    "winner": with_prefixes(["winner", "choice", "preferred", "preference"]),
    "length_a": ["length_a"],
    "length_b": ["length_b"],
    "criterion": ratings.COLUMNS["criterion"],
    **status.COLUMNS,
}
REQUIRED = ("item", "rater", "a", "b", "winner")
# What a cell of the winner's column may say in place of a system's name, as `names.key` writes it.
TIES = word_set("""
    tie tied ties draw drawn equal equals even same both neither = nowinner nopreference nodifference
    equallygood equallybad bothgood bothbad tie(bothbad) tie(bothgood) aboutthesame
""")
WORDS = (
    dict.fromkeys(TIES, "tie")
    | dict.fromkeys(word_set("a left first modela systema summarya"), "a")
    | dict.fromkeys(word_set("b right second modelb systemb summaryb"), "b")
    | dict.fromkeys(word_set("na n/a #n/a nan null skip skipped"), "")
)
MEANINGS = {"a": "a win for a", "b": "a win for b", "tie": "a tie"}


@dataclass(frozen=True)
class _Read:
    """A row whose winner is still as it was typed."""

    number: int
    criterion: str
    choice: Choice
    typed: str
    # The file's first spelling of a system that is typed almost like that.
    as_system: str


def has_only_choices(source: Mapped) -> bool:
    """Whether the table has two systems and a winner, and no column of scores."""
    columns = COLUMNS | {"score": ratings.COLUMNS["score"]}
    found = {ours for row in first_rows(source, columns, 1) for ours in row.cells}
    return {"a", "b", "winner"} <= found and "score" not in found


def read_choices(source: Mapped) -> dict[str, list[Choice]]:
    """By criterion. A table that names none has the one key ""."""
    require_known(source, COLUMNS)
    named = [key(name) for ours in REQUIRED for name in source.chosen(ours)]
    if len(set(named)) < len(named):
        raise Refused("The item, rater, a, b and winner must be different columns.")
    recoded = _recoded(source)
    rows = list(_rows(source))
    systems = {key(name) for row in rows for name in (row.choice.a, row.choice.b)}
    found: dict[str, list[Choice]] = {}
    for row in rows:
        if side := _side(source, row, systems, recoded):
            winner = {"a": row.choice.a, "b": row.choice.b, "tie": None}[side]
            found.setdefault(row.criterion, []).append(replace(row.choice, winner=winner))
        else:
            source.notes.count(
                "Rows left out because they have no winner and are not marked a tie", row.number
            )
    if not found:
        raise BadFile(source.name, " ".join(["no choice is left.", *source.notes.cautions]))
    source.notes.remark(f"For position bias, '{source.notes.found['a']}' is taken to have been shown first.")
    return found


def _recoded(source: Mapped) -> dict[str, str]:
    recoded = {}
    for pair in source.recode:
        word, _, meaning = pair.rpartition("=")
        if key(meaning) not in ("a", "b", "tie", ""):
            raise Refused("For choices, --recode takes WORD=a, WORD=b, WORD=tie, or WORD= to leave rows out.")
        recoded[_plain(word)] = key(meaning)
    return recoded


def _plain(word: str) -> str:
    # A sign or a dash alone must not vanish, or -1 would be read as 1.
    word = tidy(word).removesuffix(".0").rstrip(".!") or word
    return word if word.startswith("-") else key(word)


def _rows(source: Mapped) -> Iterator[_Read]:
    columns = COLUMNS | {"criterion": ratings.criterion_names(source)}
    rows = status.counted_rows(source, read_table(source, columns, REQUIRED))
    criteria: set[str] = set()
    seen: dict[tuple[str, ...], dict[str, str]] = {}
    for count, row in enumerate(without_unread(source, rows, ["criterion"]), 1):
        if count > ratings.MAX_RATINGS:
            raise row.error(f"the limit is {ratings.MAX_RATINGS:,} choices.")
        a, b = (source.notes.merged("system", row.name(side, 5000)) for side in ("a", "b"))
        if a == b:
            row.count("Rows left out because they compare a system with itself")
            continue
        criterion = row.label("criterion", 5000, required=bool(source.chosen("criterion")))
        criteria.add(criterion)
        if len(criteria) > 1 and not source.chosen("criterion"):
            raise ratings.mixed_criteria(row, row.headings.get("criterion", "criterion"), max(criteria))
        if len(criteria) > ratings.MAX_CRITERIA:
            raise row.error(f"the limit is {ratings.MAX_CRITERIA} criteria. Check which column holds them.")
        item, rater = ratings.item_of(row), row.label("rater", 5000)
        _check_repeat(row, (item, rater, criterion, *sorted((a, b))), seen)
        typed = row.name("winner", 5000, required=False)
        choice = Choice(item, rater, a, b, None, _length(row, "length_a"), _length(row, "length_b"))
        yield _Read(row.number, criterion, choice, typed, source.notes.first_spelling("system", typed))


def _length(row: Row, column: str) -> float | None:
    return None if is_blank(row.cells.get(column)) else row.decimal(column)


def _check_repeat(row: Row, names: tuple[str, ...], seen: dict[tuple[str, ...], dict[str, str]]) -> None:
    """`seen` has the cells that may say what was asked, by item, rater, criterion and pair."""
    columns = [name for name in row.spare if has_word(name, ratings.QUESTION_WORDS)]
    asked = {name: tidy(row.whole_row.get(name)) for name in columns}
    if seen.setdefault(names, asked) is asked:
        return
    for column, value in asked.items():
        if key(seen[names].get(column)) != key(value):
            raise ratings.mixed_criteria(row, column, value[:60])
    row.count("Repeated choices by one rater between the same two summaries, which all count")


def _side(source: Mapped, row: _Read, systems: Collection[str], recoded: Mapping[str, str]) -> str:
    """Which won: "a", "b" or "tie". It is empty if the rater gave no answer."""
    a, b, word = row.choice.a, row.choice.b, _plain(row.typed)
    if word in recoded:
        return recoded[word]
    if not row.typed:
        return ""
    if row.as_system in (a, b):
        return "a" if row.as_system == a else "b"
    words = WORDS | {key(source.notes.found[side]): side for side in ("a", "b")}
    # Where a system is named "A", that letter cannot also stand for a side.
    if word in words and word not in systems:
        if words[word] and word != "tie":
            source.notes.remark(f"The winner '{row.typed}' is read as {MEANINGS[words[word]]}.")
        return words[word]
    raise BadFile(
        source.name,
        f"the winner '{row.typed[:60]}' is neither '{a[:60]}', '{b[:60]}' nor a tie. Correct it, or say what "
        f"it means with {option('--recode', f'{row.typed[:60]}=tie')} (or =a, or =b).",
        row.number,
    )
