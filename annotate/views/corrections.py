"""The pages on which a rater goes back to the screens that they have sent."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotate.actions import corrections, rating
from annotate.designs import Invalid, Sheet
from annotate.errors import Refused
from annotate.models import Enrolment, Lease
from annotate.queries import counting, screens
from annotate.queries.corrections import as_fields, last_answers, place_of, why_all_final, why_final
from annotate.queries.receipts import in_words
from annotate.views.base import number, paginate
from annotate.views.rate import rater, read_form, sheet_context


@rater
def sent(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    answers = last_answers(enrolment)
    if "last" in request.GET and (last := answers.last()):
        return redirect("correct", enrolment.key, last.lease_id)
    context = {"enrolment": enrolment, "page": paginate(request, answers, 100)}
    context["final"] = why_all_final(enrolment)
    if saved := answers.filter(lease=number(request.GET.get("saved"))).first():
        context |= {"saved": saved, "place": place_of(saved.lease)}
        context["reason"] = counting.reason_for(saved.lease) if saved.payload["answers"] else None
    return render(request, "rate/sent.html", context)


@rater
def correct(request: HttpRequest, lease: Lease) -> HttpResponse:
    enrolment = lease.enrolment
    if not lease.answer_count:
        return redirect(enrolment)
    sheet = screens.sheets_of(enrolment.pool.study, [lease])[lease.pk]
    if request.method != "POST":
        if reason := why_final(lease):
            return render(request, "rate/final.html", {"reason": reason, "enrolment": enrolment})
        values = as_fields(sheet, lease.answers.get(number=lease.answer_count))
        return _show(request, lease, sheet, values, lease.answer_count + 1)
    answer_number = number(request.POST.get("number"))
    try:
        corrections.correct(lease, sheet, *read_form(request, sheet), answer_number)
    except Invalid as invalid:
        if reason := why_final(lease):
            return _not_stored(request, enrolment, reason)
        return _show(request, lease, sheet, request.POST, answer_number, invalid.problems)
    except corrections.Overtaken:
        return _show(request, lease, sheet, request.POST, lease.answer_count + 1, overtaken=True)
    except Refused as refusal:
        return _not_stored(request, enrolment, str(refusal))
    return redirect(reverse("sent", args=[enrolment.key], query={"saved": lease.pk}))


def _not_stored(request: HttpRequest, enrolment: Enrolment, reason: str) -> HttpResponse:
    return render(request, "rate/final.html", {"reason": reason, "enrolment": enrolment}, status=409)


def _show(
    request: HttpRequest,
    lease: Lease,
    sheet: Sheet,
    values: Mapping[str, Any],
    answer_number: int,
    problems: Mapping[str, str] | None = None,
    overtaken: bool = False,
) -> HttpResponse:
    rating.note_reopened(lease)
    history = [(answer, in_words(sheet, answer.payload)) for answer in lease.answers.order_by("-number")]
    standing, standing_in_words = history[0]
    design = lease.enrolment.pool.study.design
    context = sheet_context(sheet, design.shown_instructions, values, problems, design.guidelines)
    context |= {
        "lease": lease,
        "key": lease.enrolment.key,
        "place": place_of(lease),
        "answer_number": answer_number,
        "history": history,
        "reported": not standing.payload["answers"],
        "overtaken_by": standing_in_words if overtaken else None,
    }
    status = 409 if overtaken else 200
    return render(request, "rate/correct.html", context, status=400 if problems else status)
