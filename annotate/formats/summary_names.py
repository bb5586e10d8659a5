"""What a column's name says about the summaries: whether it holds one, and which one it belongs to."""

from collections.abc import Sequence

from annotate.formats import status
from annotate.formats.articles import is_extra_reference
from annotate.formats.names import has_word, is_answer, word_set, words_of
from annotate.formats.prose import PROSE_WORDS, holds_scores, is_prose
from annotate.formats.rows import Row
from annotate.formats.unread import SYSTEM_WORDS, is_usual_system

SUMMARY_WORDS = word_set("""
    summary summ sum output candidate prediction pred hypothesis hypo generation generated decoded response
    completion predicted
""")
PLACES = word_set("left right first second third top bottom")
# Prose under one of these names is not a system's output.
NOT_AN_OUTPUT = word_set("""
    reference references ref gold target highlights truth title headline url prompt instruction instructions
    question query topic keywords phrases note notes comment comments feedback explanation rationale reason
    justification description article document source input provenance signature date time author
""")
# Prose under one of these names probably is one.
_HINTS_AT_OUTPUT = word_set("ours out result reply gen preds llm ai machine baseline")
_FILLERS = word_set("text name id type of for")


def mark_of(name: str) -> tuple[str, ...]:
    """The words that tell a column from its like, such as "1" in `summary_1` or "bart" in `bart_output`."""
    return tuple(word for word in words_of(name) if word not in SUMMARY_WORDS | SYSTEM_WORDS | _FILLERS)


def is_place(mark: Sequence[str]) -> bool:
    """Whether a mark says where a summary stood, and nothing of its system."""
    return len(mark) == 1 and (mark[0].isdigit() or len(mark[0]) == 1 or mark[0] in PLACES)


def system_column_of(summary: str, names: Sequence[str]) -> str:
    """`model_1` for `summary_1`, or nothing."""
    for name in names:
        if _what_it_names(name) == "system" and mark_of(name) == mark_of(summary):
            return name
    return ""


def _what_it_names(name: str) -> str:
    """The last such word decides: `model_1_output` is a summary, and `summary_1_model` a system."""
    for word in reversed(words_of(name)):
        if word in SUMMARY_WORDS:
            return "summary"
        if word in SYSTEM_WORDS:
            return "system"
    return ""


def is_marked_summary(sample: Sequence[Row], name: str) -> bool:
    """Whether this is a column of summaries with a name such as `summary_1` or `bart_output`."""
    if is_answer(name) or has_word(name, NOT_AN_OUTPUT | {"id", "name", "type"}):
        return False
    stands_at_a_place = is_place(mark_of(name))
    if _what_it_names(name) == "system":  # `system_1` may hold a system's name, or what it wrote.
        return stands_at_a_place and is_prose(sample, name, 2 * PROSE_WORDS)
    if stands_at_a_place and words_of(name)[0] == "text":  # Beside `model_1`, `text_1` is what it wrote.
        names = list(sample[0].whole_row)
        has_summary = any(_what_it_names(each) == "summary" for each in names)
        return not has_summary and bool(system_column_of(name, names))
    if _what_it_names(name) != "summary" or holds_scores(sample, name):
        return False
    return is_prose(sample, name, 1 if stands_at_a_place else PROSE_WORDS)


def may_be_output(sample: Sequence[Row], name: str) -> bool:
    """Whether a column holds prose, and its name does not say that it is something else."""
    is_something_else = has_word(name, NOT_AN_OUTPUT) or is_extra_reference(name) or status.is_status(name)
    is_batch = any(map(is_answer, sample[0].whole_row))
    is_list = any(isinstance(row.whole_row.get(name), list) for row in sample)
    return not is_something_else and not is_batch and not is_list and is_prose(sample, name)


def hints_at_output(name: str) -> bool:
    """For names such as `gpt4` and `ours`."""
    return is_usual_system(name) or has_word(name, _HINTS_AT_OUTPUT)
