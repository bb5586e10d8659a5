"""The part of a run's page that shows its estimate, and takes its cap."""

from collections.abc import Callable, Sequence
from typing import Any

from django.http import HttpRequest

from annotate.errors import Refused
from annotate.forms.chat import CapForm
from annotate.models import Allowance
from annotate.models.chat import cost_in_words
from annotate.queries.chat import Quote
from modelsvc.models import Job


def cap_context(
    request: HttpRequest, allowance: Allowance | None, job: Job | None, quote: Callable[[], Sequence[Quote]]
) -> dict[str, Any]:
    """For chat/allowance.html. It has a `cap_form` if the run waits for a cap, or has stopped short."""
    context: dict[str, Any] = {"allowance": allowance}
    if allowance and allowance.cost:
        context["cost"] = cost_in_words(allowance.cost)
    has_stopped = job is not None and job.state in (Job.State.FAILED, Job.State.CANCELLED)
    if allowance and (allowance.cap is None or has_stopped):
        try:
            if quotes := quote():
                context["cap_form"] = CapForm.of(request, allowance=allowance, quotes=quotes)
        except Refused as problem:
            context["cap_problem"] = str(problem)
    return context
