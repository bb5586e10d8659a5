"""The kinds of question that a study can ask. CONTRIBUTING.md shows how to add one."""

from annotate.designs.kinds import (
    best_worst,
    binary,
    choice,
    marks,
    ordinal,
    pair,
    rank,
    reason,
    sentence,
    support,
)
from annotate.designs.kinds.base import BadAnswer, Layout, Question, QuestionKind, Score
from annotate.errors import Refused

KINDS: dict[str, QuestionKind] = {}


def register(kind: QuestionKind) -> None:
    if kind.name in KINDS:
        raise ValueError(f"There is already a kind of question named {kind.name!r}.")
    KINDS[kind.name] = kind


def kind_named(name: str) -> QuestionKind:
    if name not in KINDS:
        raise Refused(f"There is no kind of question named {name!r}. Choose from: {', '.join(KINDS)}.")
    return KINDS[name]


def export_columns() -> dict[str, type]:
    """The columns that kinds add to exported ratings. A rating of another kind leaves them empty."""
    return {name: column_type for kind in KINDS.values() for name, column_type in kind.export_columns.items()}


register(ordinal.Ordinal())
register(binary.YesOrNo())
register(rank.Ranking())
register(choice.ForcedChoice())
register(sentence.SentencePick())
register(pair.SideBySide())
register(best_worst.BestWorst())
register(marks.MarkedErrors())
register(support.SentenceSupport())
register(reason.Reason())
register(reason.ScreenReason())

__all__ = [
    "KINDS",
    "BadAnswer",
    "Layout",
    "Question",
    "QuestionKind",
    "Score",
    "export_columns",
    "kind_named",
]
