"""Noticing that some of a table's raters are models, whose ratings must not pass for people's."""

from functools import lru_cache

from annotate.formats.names import has_word, is_answer, is_input, key, option, tidy, word_set
from annotate.formats.rows import Row
from annotate.formats.unread import is_usual_system

_COLUMN_WORDS = word_set("kind type by")
_OF_SOMETHING_ELSE = word_set("summary system output model text article written generated")
MODELS = word_set("llm model ai machine judge llmjudge modeljudge modellabelled")
PEOPLE = word_set("human person people expert crowd")


def marked_as(row: Row, words: frozenset[str]) -> str:
    """The column, such as `kind`, in which the row calls its rater one of these. Empty if there is none."""
    return next((name for name in _columns(tuple(row.spare)) if key(row.whole_row.get(name)) in words), "")


def seems_a_model(row: Row, rater: str) -> bool:
    # Claude is a person's name too.
    return bool(marked_as(row, MODELS)) or (is_usual_system(rater) and not rater.isalpha())


def require_people(row: Row) -> Row:
    if column := marked_as(row, MODELS):
        raise row.error(
            f"'{column}' is '{tidy(row.whole_row[column])}', so a model seems to have given this. Keep "
            f"the people's with {option('--where', f'{column}=human')} or the like, and import the model's "
            f"under the study's Judges. If it is a person's after all, add {option('--ignore', column)}."
        )
    return row


@lru_cache(maxsize=64)
def _columns(spare: tuple[str, ...]) -> list[str]:
    own = [name for name in spare if not is_input(name) and not is_answer(name)]
    return [name for name in own if has_word(name, _COLUMN_WORDS) and not has_word(name, _OF_SOMETHING_ELSE)]
