"""What a kind of question provides. The defaults suit a question that is asked of each summary."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.designs.kinds.readout import Readout
from annotate.designs.kinds.reports import Detailed, Report
from annotate.errors import Refused
from annotate.languages.wording import any_of
from ctrlsum import stats
from ctrlsum.stats.standings import SignificanceTest
from ctrlsum.stats.tables import Table

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

# The ids of the candidates at each position of a screen. Candidates with the same text share a position.
Layout = Sequence[Sequence[int]]


class BadAnswer(Exception):
    """What a rater entered is not an answer. The message tells them what to enter."""


def expectation(right_answers: Sequence[str]) -> str:
    """What a rater is told of an answer that was none of these."""
    return gettext("We expected %(answer)s.") % {"answer": any_of(right_answers)}


@dataclass(frozen=True)
class Question:
    """One field of a rater's screen."""

    # "2-1" asks the second criterion of the first text, and "2" asks it of the whole screen.
    name: str
    criterion: "Criterion"
    # The position of the text that it is about, from 1, or None if it is about the whole screen.
    position: int | None
    # The label of each answer, if the rater chooses among fixed ones.
    options: Mapping[int, str]
    # The text at that position.
    text: str = ""
    # The source, if the screen shows it.
    source: str = ""

    @property
    def kind(self) -> "QuestionKind":
        return self.criterion.kind

    @property
    def title(self) -> str:
        if self.position is None:
            return self.criterion.shown_name
        return f"{self.criterion.shown_name} {self.subject}"

    @property
    def subject(self) -> str:
        # Translators: this follows the name of a criterion, as in "Fluency of summary 2".
        return gettext("of summary %(number)s") % {"number": self.position}


@dataclass(frozen=True)
class Score:
    """What an answer says about one candidate. It is stored as a `Rating`."""

    candidate: int | None
    # The number that the statistics use.
    value: float
    position: int | None
    # Whatever else the answer holds, such as a marked passage. It must be JSON.
    detail: Any = None


@dataclass(frozen=True)
class Setting:
    """Something that a researcher chooses for a criterion of one kind, such as whether ties are allowed."""

    name: str
    label: str
    # Its type decides the input: a tick box for a bool, one of `choices` for a str, and lines for a tuple.
    default: bool | str | tuple[str, ...]
    # The label of each value that may be chosen.
    choices: Mapping[str, str] | None = None
    help_text: str = ""


class QuestionKind(ABC):
    """A kind has no state. Answers are JSON values, and only their own kind looks inside them."""

    # It is stored in studies and exported in the `scale` column, so it can never change.
    name: str
    # The scale on which `ctrlsum.stats` analyses the scores.
    scale: stats.Scale = "ordinal"

    # Designing a study.

    # What the rubric editor calls it. Without this it goes by its name.
    label = ""
    # A design to offer under "Design", in the layout of an entry of presets.toml.
    preset: Mapping[str, Any] | None = None
    settings: tuple[Setting, ...] = ()
    # Whether its criteria have anchors, which label the points of a scale.
    has_anchors = False
    min_systems = 1
    # Whether the researcher names one system as the right answer.
    has_target = False
    # If false, the candidates are not summaries but the `passages` of the source, shown in their own order.
    compares_systems = True
    # How many of the systems a screen shows, dealt from a balanced schedule. With 0 it shows them all.
    shown_at_once = 0

    def screens_per_item(self, criterion: "Criterion", systems: int) -> int:
        """For a kind that shows only some of the systems at once."""
        return 1

    def check(self, criterion: "Criterion") -> None:
        """Raises `Refused` if a criterion that a researcher has written cannot be asked."""
        return

    def passages(self, source: str) -> dict[str, str]:
        """The candidates to take from a source, by name, for a kind that compares no systems."""
        return {}

    def can_compare(self, distinct_texts: int, systems: int) -> bool:
        """Whether an item is worth asking about, given that some of its summaries may be identical."""
        return True

    # The rater's page.

    # Whether each summary gets its own question, or the screen gets one.
    about_each_text = True
    # Whether `field` shows the texts, so that the page must not.
    shows_texts = False
    # Whether `field` shows the one text that it is about.
    shows_own_text = False
    # A static file that its field needs. rate.js says how the two work together.
    script = ""

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return {}

    # If false, its field looks the same beside any text, so that a process need draw it only once.
    field_uses_text = True

    @abstractmethod
    def field(self, question: Question, given: str) -> SafeString:
        """The HTML of an input named `question.name`, holding what the rater has entered so far."""

    @abstractmethod
    def parse(self, question: Question, given: str) -> Any:
        """The answer that this input stands for. Raises `BadAnswer`."""

    def as_input(self, question: Question, answer: Any) -> str:
        """An input that `parse` reads as this answer. It fills the field when a rater goes back."""
        if answer is None:
            return ""
        return answer if isinstance(answer, str) else json.dumps(answer)

    def conflicts(self, answers: Mapping[str, Any]) -> dict[str, str]:
        """What is wrong with one criterion's answers on a screen taken together, by question name."""
        return {}

    def describe(self, question: Question, answer: Any) -> str:
        """An answer in a few words, for a receipt."""
        return str(answer)

    def correction(self, question: Question, answer: Any, expected: Sequence[Any]) -> str | None:
        """What to tell a rater whose practice answer is not within the lowest and highest right one."""
        low, high = expected
        if low <= answer <= high:
            return None
        if high > low + 1:
            return gettext("We expected %(low)s to %(high)s.") % {"low": low, "high": high}
        return expectation([str(low), str(high)] if high > low else [str(low)])

    def as_expected(self, question: Question, answer: Any) -> tuple[Any, ...]:
        """What `correction` is to expect, when a researcher gives this as the right answer."""
        written = answer if question.options else self.as_input(question, answer)
        return written, written

    def describe_expected(self, question: Question, expected: Sequence[Any]) -> str:
        """A right answer in a few words, for the researcher."""
        if not question.options:
            return " or ".join(dict.fromkeys(map(str, expected)))
        return " to ".join(dict.fromkeys(self.describe(question, each) for each in expected))

    def check_expected(self, question: Question, expected: Sequence[Any]) -> None:
        """Raises `Refused` unless `correction` can use this right answer to a practice or gold item."""
        if not question.options:
            return
        allowed = list(question.options)
        if len(expected) != 2 or any(type(each) is not int or each not in allowed for each in expected):
            numbers = f"a number from {min(allowed)} to {max(allowed)}"
            if len(allowed) <= max(allowed) - min(allowed):
                numbers = f"one of {', '.join(map(str, sorted(allowed)))}"
            raise Refused(f"The right answer must be {numbers}, or the lowest and highest of them as a pair.")
        if expected[0] > expected[1]:
            raise Refused("The lowest right answer must come before the highest.")

    # The rater's spreadsheet, which has a row for each text and a column for each criterion.

    @abstractmethod
    def column_hint(self, criterion: "Criterion") -> str:
        """What to enter, for the column's heading. A changed hint stops older spreadsheets from loading."""

    def rows(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        """The text of each row, by its number."""
        return dict(enumerate(texts, 1))

    def cell_choices(self, question: Question) -> Sequence[str]:
        """The cell's drop-down list. With none, it takes any text."""
        return [str(value) for value in question.options]

    def cell_help(self, criterion: "Criterion") -> str:
        """More on what to enter, for the spreadsheet's instructions."""
        return ""

    def read_cell(self, cell: str, row: str) -> str:
        """The input for `parse` that a filled cell stands for. Raises `BadAnswer`."""
        return cell

    # Model judges.

    # Whether a chat model can be asked it. It then needs `options`, and each answer must be its own score.
    can_be_judged = False

    def judge_answers(self, question: Question) -> Mapping[str, int]:
        """The words that a judge may reply with, each with the one of `question.options` that it means."""
        return {str(value): value for value in question.options}

    # Storing and exporting.

    # More columns for exported ratings, each with its type: str, int or float.
    export_columns: Mapping[str, type] = {}
    # If false, its answers are words with no score. They enter no statistics, practice or hidden check.
    scored = True
    # Whether its answers hold offsets into the text. Summaries that differ in spacing are then shown apart.
    marks_text = False
    # Whether its exported scores can be imported again with their details.
    imports_detail = False

    @abstractmethod
    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        """Unblind the answer to `question`. `answers` has all of its criterion's answers on the screen."""

    def export_cells(self, detail: Any) -> Mapping[str, Any]:
        """The value of each of `export_columns`, from a score's detail."""
        return {}

    def read_export(self, cells: Mapping[str, Any], text: str) -> tuple[float | None, Any]:
        """The value and detail of an exported score of `text`, for a kind that `imports_detail`.

        `cells` has the row's `export_columns`. A value of None stands for the row's score.
        Raises `BadAnswer`.
        """
        return None, None

    def imported_settings(self, details: Iterable[Any]) -> Mapping[str, Any]:
        """The settings of an imported criterion, as far as its scores' details show them."""
        return {}

    # Hidden checks.

    # Whether a screen can be shown again with one of its summaries ruined.
    can_be_degraded = True

    def alike(self, first: float, again: float) -> bool:
        """Whether a rater's two scores of the same summary agree."""
        return first == again

    @abstractmethod
    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        """Whether the score of a ruined summary shows that the rater noticed."""

    # Results.

    results_template = "results/results.html"
    readout = Readout()
    # Whether the CTRLsum paper's table of median-then-mean applies.
    in_paper_table = False

    @abstractmethod
    def method(self, criterion: "Criterion") -> str:
        """Completes "Fluency was ..." in the methods paragraph."""

    def faults(self, detail: Any) -> Sequence[dict[str, Any]]:
        """For a kind that `marks_text`, the passages that a rater found wrong, as spans.py stores them."""
        return ()

    def report(
        self, criterion: "Criterion", answers: Iterable[Detailed], test: SignificanceTest
    ) -> Report | None:
        """What the answers' details show beyond their scores. They are fetched only if they are read."""
        return None

    def tally(
        self, criterion: "Criterion", ratings: Sequence[stats.Rating], order: list[str]
    ) -> Table | None:
        """A count of the answers for these systems, if the analysis uses less than they hold."""
        return None

    def analysed_as(self, system: str) -> str:
        """The name under which a candidate's scores are compared with each other."""
        return system

    def analyze(self, ratings: Sequence[stats.Rating]) -> stats.Analysis:
        return stats.analyze(ratings, self.scale)
