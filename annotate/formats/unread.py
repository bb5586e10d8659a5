"""Stopping at a column that seems to name the system or the criterion, but that nothing has read."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from annotate.formats.files import BadColumns
from annotate.formats.mapped import Mapped
from annotate.formats.names import has_word, is_answer, is_input, key, option, quoted, word_set, words_of
from annotate.formats.rows import Row, is_blank

SYSTEM_WORDS = word_set(
    "model models system systems sys checkpoint ckpt summarizer summariser method algorithm algo"
)
CRITERION_WORDS = word_set("criterion criteria dimension aspect metric")
NAMING_WORDS = {"system": SYSTEM_WORDS, "criterion": CRITERION_WORDS}
# With one of these, as in `judge_model` or `system_prompt`, the name is about something else.
_OTHER_WORDS = word_set("""
    judge rater annotator evaluator worker operating payment prompt message input output summary answer score
    rating time url description definition
""")
LONGEST_NAME = 200


def without_unread(
    source: Mapped, rows: Iterable[Row], roles: Collection[str], used: Collection[str] = ()
) -> Iterator[Row]:
    """Where the role has its column, a second one stops the reading only if it tells more rows apart."""
    roles = [role for role in roles if not source.decides(role) or source.chosen(role)]
    seen: dict[tuple[str, str], str] = {}
    for row in rows:
        for role in roles:
            for column in _naming(role, tuple(row.spare)):
                cell = row.whole_row.get(column)
                if column in used or is_blank(cell) or len(str(cell)) > LONGEST_NAME:
                    continue
                if role in row.cells:
                    is_unread = seen.setdefault((column, key(row.cells[role])), key(cell)) != key(cell)
                else:
                    is_unread = True
                if is_unread:
                    raise unread_column(row, column, role)
        yield row


def unread_column(row: Row, column: str, role: str) -> BadColumns:
    return BadColumns(
        row.file,
        f"'{column}' seems to name the {role}, but it is not being read. Use it with "
        f"{option('--map', f'{role}={column}')}, or leave it out with {option('--ignore', column)}.",
    )


@lru_cache(maxsize=64)
def _naming(role: str, spare: tuple[str, ...]) -> list[str]:
    named = [
        name for name in spare if has_word(name, NAMING_WORDS[role]) and not has_word(name, _OTHER_WORDS)
    ]
    # `Answer.best_model` is a question, but `Answer.model` is a hidden field of the form.
    return [
        name for name in named if not is_answer(name) or set(words_of(name)) <= NAMING_WORDS[role] | {"name"}
    ]


def which_system(row: Row) -> str:
    """Advice for when one system has two summaries of an article, since some column may tell them apart."""
    return f"If another column names the system, say so with --map system=COLUMN.{not_read(row)}"


def not_read(row: Row) -> str:
    unused = [name for name in row.spare if not row.notes.roles.get(name)]
    inputs = [name for name in unused if is_input(name)]
    return f" Not read: {quoted((inputs or unused)[:15])}." if unused else ""
