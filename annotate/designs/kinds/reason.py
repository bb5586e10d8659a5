"""A reason in the rater's own words, asked beside questions that have scores."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.designs.kinds.base import BadAnswer, Layout, Question, QuestionKind, Score, Setting
from annotate.designs.kinds.options import scores_at
from annotate.languages.wording import grouped, in_quotes

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

# In characters.
MAX_REASON = 2000
# A rating must have a value. That of a reason is never shown or exported.
NO_SCORE = 0


class Reason(QuestionKind):
    """A reason for each summary."""

    name = "reason"
    label = "Free text about each summary"
    scored = False
    imports_detail = True
    export_columns = {"reason": str}
    results_template = "results/reasons.html"
    settings = (Setting("required", "Raters must give a reason", False),)

    def field(self, question: Question, given: str) -> SafeString:
        context = {"question": question, "given": given, "limit": MAX_REASON}
        return render_to_string("rate/reason.html", context | {"required": _is_required(question.criterion)})

    def parse(self, question: Question, given: str) -> str:
        reason = given.replace("\r\n", "\n").replace("\0", "").strip()
        if not reason and _is_required(question.criterion):
            raise BadAnswer(gettext("Give your reason in a few words."))
        if len(reason) > MAX_REASON:
            raise BadAnswer(gettext("Shorten this to %(limit)s characters.") % {"limit": grouped(MAX_REASON)})
        return reason

    def describe(self, question: Question, answer: Any) -> str:
        return in_quotes(answer) if answer else gettext("empty")

    def column_hint(self, criterion: "Criterion") -> str:
        return "in your own words" if _is_required(criterion) else "in your own words, optional"

    def cell_help(self, criterion: "Criterion") -> str:
        return gettext("Write in the row of the summary that it is about.")

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        if not answers[question.name]:
            return []
        detail = {"reason": answers[question.name]}
        if question.position is None:
            return [Score(None, NO_SCORE, None, detail)]
        return scores_at(question, layout, NO_SCORE, detail)

    def export_cells(self, detail: Any) -> Mapping[str, Any]:
        return {"reason": detail["reason"]}

    def read_export(self, cells: Mapping[str, Any], text: str) -> tuple[float, Any]:
        reason = str(cells["reason"] or "").replace("\0", "").strip()
        if not 0 < len(reason) <= MAX_REASON:
            raise BadAnswer(f"'reason' needs a text of 1 to {MAX_REASON:,} characters.")
        return NO_SCORE, {"reason": reason}

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return True

    def method(self, criterion: "Criterion") -> str:
        return "asked for as free text" if _is_required(criterion) else "asked for as optional free text"


class ScreenReason(Reason):
    """One reason for the whole screen, such as why one summary was preferred."""

    name = "screen_reason"
    label = "Free text about the screen"
    about_each_text = False

    def cell_help(self, criterion: "Criterion") -> str:
        return gettext("Write it once for each screen, in any one of its rows.")


def _is_required(criterion: "Criterion") -> bool:
    return bool(criterion.setting("required"))
