"""Stopping at a column that seems to name the system or the criterion, but that nothing has read."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from annotate.formats.files import BadColumns
from annotate.formats.mapped import Mapped
from annotate.formats.names import (
    has_criterion_name,
    has_word,
    is_answer,
    is_input,
    key,
    option,
    quoted,
    word_set,
    words_of,
)
from annotate.formats.rows import Row, is_blank

SYSTEM_WORDS = word_set(
    "model models system systems sys checkpoint ckpt summarizer summariser method algorithm algo"
)
CRITERION_WORDS = word_set("criterion criteria dimension aspect metric")
NAMING_WORDS = {"system": SYSTEM_WORDS, "criterion": CRITERION_WORDS}
# With one of these, as in `judge_model` or `system_prompt`, the name is about something else.
_OTHER_WORDS = word_set("""
    judge rater annotator evaluator worker operating payment prompt message input output summary answer score
    rating time url description definition title keywords comment comments feedback note notes reason
""")
_VAGUE_SYSTEM_WORDS = word_set("generator variant condition approach engine llm baseline setting run")
_USUAL_SYSTEMS = re.compile(
    r"(?:[\w-]+/)?(?:bart|pegasus|m?t5|flan|gpt|chatgpt|llama|mistral|claude|gemini|qwen|brio|ctrlsum|bertsum"
    r"|matchsum|lexrank|textrank|lead-?3)(?![a-z])",
    re.IGNORECASE,
)
LONGEST_NAME = 200


def without_unread(
    source: Mapped, rows: Iterable[Row], roles: Collection[str], used: Collection[str] = ()
) -> Iterator[Row]:
    """A column that is named for a role stops the reading if the role has no other column.

    In every other case, a column stops it only by telling apart rows that would be pooled.
    """
    roles = [role for role in roles if not source.decides(role) or source.chosen(role)]
    # For a role, a suspect column and a name in the role's own column: the suspect's first value.
    seen: dict[tuple[str, str, str], str] = {}
    for row in rows:
        for role in roles:
            for column, is_named_for_it in _suspects(row, role, used):
                value = key(row.whole_row[column])
                first = seen.setdefault((role, column, key(row.cells.get(role))), value)
                if first != value or (is_named_for_it and role not in row.cells):
                    raise unread_column(row, column, role)
        yield row


def _suspects(row: Row, role: str, used: Collection[str]) -> Iterator[tuple[str, bool]]:
    """The columns that may name the role in this row, and whether each says so by its own name."""
    for column in _possible(tuple(row.spare)):
        cell = row.whole_row.get(column)
        if column in used or is_blank(cell) or len(text := str(cell)) > LONGEST_NAME:
            continue
        if _is_named_for(column, role):
            yield column, True
        elif role not in row.cells and not is_answer(column) and _hints_at(role, column, text):
            yield column, False


def _hints_at(role: str, column: str, cell: str) -> bool:
    is_short = len(cell.split()) <= 3
    if role == "criterion":
        # "Consistency" is a criterion, but "consistent" is a verdict.
        is_noun = is_short and cell.strip().lower().endswith(
            ("cy", "ce", "ness", "ity", "age", "mar", "overall")
        )
        return has_criterion_name(cell) and (is_noun or has_word(column, ["question"]))
    if has_word(column, ["id", "key"]):
        return False
    return is_short and (has_word(column, _VAGUE_SYSTEM_WORDS) or is_usual_system(cell))


def is_usual_system(name: str) -> bool:
    return bool(_USUAL_SYSTEMS.match(name))


@lru_cache(maxsize=64)
def _possible(spare: tuple[str, ...]) -> list[str]:
    return [name for name in spare if not has_word(name, _OTHER_WORDS)]


@lru_cache(maxsize=1024)
def _is_named_for(column: str, role: str) -> bool:
    # `Answer.best_model` is a question, but `Answer.model` is a hidden field of the form.
    if is_answer(column) and not set(words_of(column)) <= NAMING_WORDS[role] | {"name"}:
        return False
    return has_word(column, NAMING_WORDS[role])


def unread_column(row: Row, column: str, role: str) -> BadColumns:
    use, ignore = option("--map", f"{role}={column}"), option("--ignore", column)
    cause = f"'{column}' seems to name the {role}, but it is not being read."
    return BadColumns(row.file, f"{cause} Use it with {use}, or leave it out with {ignore}.")


def which_system(row: Row) -> str:
    """Advice for when one system has two summaries of an article, since some column may tell them apart."""
    return f"If another column names the system, say so with --map system=COLUMN.{not_read(row)}"


def not_read(row: Row) -> str:
    unused = [name for name in row.spare if not row.notes.roles.get(name)]
    inputs = [name for name in unused if is_input(name)]
    return f" Not read: {quoted((inputs or unused)[:15])}." if unused else ""
