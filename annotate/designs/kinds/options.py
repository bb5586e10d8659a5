"""What the kinds share in which a rater chooses among fixed, numbered options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.designs.kinds.base import BadAnswer, Layout, Question, QuestionKind, Score

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

# The key that picks each numbered text. M is left out, because it moves to the next marked passage.
PICK_KEYS = dict(enumerate("0123456789abcdefghijklnopqrstuvwxyz"))
# About how many letters of the buttons' labels fit side by side on a small phone.
PHONE_ROW_LETTERS = 32


@dataclass(frozen=True)
class Button:
    value: int
    title: str
    label: str
    # The keys that press it, separated by spaces.
    keys: str
    key_hint: str = ""

    def translated(self) -> "Button":
        return Button(self.value, gettext(self.title), gettext(self.label), self.keys, gettext(self.key_hint))


class OptionKind(QuestionKind):
    def parse(self, question: Question, given: str) -> int:
        allowed = {str(value): value for value in question.options}
        if given not in allowed:
            low, high = min(question.options), max(question.options)
            problem = gettext("%(criterion)s needs an answer from %(low)s to %(high)s.")
            raise BadAnswer(problem % {"criterion": question.criterion.shown_name, "low": low, "high": high})
        return allowed[given]


class ButtonRow(OptionKind):
    """A row of buttons under each summary."""

    field_uses_text = False

    def buttons(self, question: Question) -> tuple[Button, ...]:
        # The tenth point has the key 0.
        return tuple(
            Button(value, str(value), label, str(value % 10)) for value, label in question.options.items()
        )

    def field(self, question: Question, given: str) -> SafeString:
        chosen = next((value for value in question.options if str(value) == given), None)
        return _render_row(question.name, self.buttons(question), chosen)

    def read_cell(self, cell: str, row: str) -> str:
        return cell.removesuffix(".0")

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        return scores_at(question, layout, answers[question.name])


class TextPick(OptionKind):
    """The texts themselves are the options, and the rater picks one."""

    about_each_text = False
    shows_texts = True

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return dict(enumerate(texts, 1))

    def field(self, question: Question, given: str) -> SafeString:
        options = [
            {"value": value, "key": PICK_KEYS.get(value, ""), "text": text, "chosen": str(value) == given}
            for value, text in question.options.items()
        ]
        return render_to_string("rate/picks.html", {"name": question.name, "options": options})

    def column_hint(self, criterion: "Criterion") -> str:
        return "mark one with x"

    def rows(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return self.options(criterion, texts)

    def cell_choices(self, question: Question) -> Sequence[str]:
        return ["x"]

    def read_cell(self, cell: str, row: str) -> str:
        if cell.casefold() not in ("x", "1", "1.0", "yes"):
            raise BadAnswer(gettext("mark one row of the screen with x, and leave the others empty."))
        return row

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return ruined == 0


def scores_at(question: Question, layout: Layout, value: float, detail: Any = None) -> list[Score]:
    """The same score for every candidate at the position that a question is about."""
    assert question.position is not None
    return [Score(candidate, value, question.position, detail) for candidate in layout[question.position - 1]]


@lru_cache(1000)
def _render_row(name: str, buttons: tuple[Button, ...], chosen: int | None) -> SafeString:
    """This is cached because every screen of a study has the same few rows, which are most of its markup."""
    context = {"name": name, "buttons": buttons, "chosen": chosen, "wordy": _is_wordy(buttons)}
    return render_to_string("rate/scale.html", context)


def _is_wordy(buttons: Sequence[Button]) -> bool:
    """Whether the labels need more room than one row on a phone has. A phone then lists the buttons."""
    labels = [button.label for button in buttons]
    # A button with no label still takes the room of about three letters.
    longest_words = [max(map(len, label.split()), default=3) for label in labels]
    return sum(longest_words) > PHONE_ROW_LETTERS or sum(map(len, labels)) > 2 * PHONE_ROW_LETTERS
