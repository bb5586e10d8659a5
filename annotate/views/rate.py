"""The rater's pages. They are built from `Sheet`s, so they can show and accept positions only."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotate.actions import rating
from annotate.actions.raters import note_writer
from annotate.designs import Invalid, Sheet
from annotate.errors import Refused
from annotate.formats.workbook import BadCells, read_workbook, write_workbook
from annotate.forms.raters import SpreadsheetForm
from annotate.models import Enrolment, Lease, Pool
from annotate.queries import screens
from annotate.views.base import download, one_of
from annotate.views.participants import idle, known_person, personal, save_draft

rater = personal(Pool.Kind.RATING)
MAX_COMMENT = 2000


def sheet_context(
    sheet: Sheet,
    instructions: str,
    values: Mapping[str, Any] | None = None,
    problems: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    values, problems = values or {}, problems or {}
    questions = [(each, str(values.get(each.name, "")), problems.get(each.name)) for each in sheet.questions]
    cards = [
        (text, [q for q in questions if q[0].position == position])
        for position, text in enumerate(sheet.texts, 1)
    ]
    pick = questions[0] if sheet.questions[0].position is None else None
    return {
        "sheet": sheet,
        "instructions": instructions,
        "cards": cards,
        "pick": pick,
        "values": values,
        "problems": problems,
    }


@rater
def next_screen(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    study = enrolment.pool.study
    if writer := known_person(request, enrolment.pool):
        note_writer(enrolment, writer)
    if (
        enrolment.pool.state == Pool.State.OPEN
        and not (enrolment.excluded or enrolment.ended)
        and not enrolment.dealt
    ):
        # Opening the link takes no slot, so a mail program's preview of it takes none either.
        if "start" not in request.GET:
            return render(
                request,
                "rate/intro.html",
                {
                    "design": study.design,
                    "key": enrolment.key,
                    "practice": _due(enrolment),
                    "pseudonym": enrolment.participant.pseudonym,
                },
            )
        if _due(enrolment):
            return redirect("practice", enrolment.key, len(enrolment.practice))
    if lease := rating.next_lease(enrolment):
        return _show(request, lease, screens.sheets_of(study, [lease])[lease.pk], lease.draft)
    return idle(request, enrolment)


@rater
def answer(request: HttpRequest, lease: Lease) -> HttpResponse:
    if request.method == "POST":
        sheet = screens.sheets_of(lease.enrolment.pool.study, [lease])[lease.pk]
        comment = request.POST.get("comment", "").replace("\0", "").strip()[:MAX_COMMENT]
        try:
            if "broken" in request.POST and not comment:
                raise Invalid({"comment": "Say what is wrong with this item."})
            rating.submit(
                lease, sheet, None if "broken" in request.POST else sheet.parse(request.POST), comment
            )
        except Invalid as invalid:
            return _show(request, lease, sheet, request.POST, invalid.problems)
    return redirect(lease.enrolment)


@rater
@require_POST
def draft(request: HttpRequest, lease: Lease) -> HttpResponse:
    sheet = screens.sheets_of(lease.enrolment.pool.study, [lease])[lease.pk]
    return save_draft(request, lease, ["comment", *(question.name for question in sheet.questions)])


@rater
def practice(request: HttpRequest, enrolment: Enrolment, step: int) -> HttpResponse:
    study = enrolment.pool.study
    sheets = screens.practice(study)
    sheet = sheets[one_of(step, range(len(sheets)))]
    context: dict[str, Any] = {"step": step + 1, "steps": len(sheets), "key": enrolment.key}
    problems: Mapping[str, str] = {}
    if request.method == "POST" and (exercise := sheet.page.practice):
        try:
            answers = sheet.parse(request.POST)
        except Invalid as invalid:
            problems = invalid.problems
        else:
            problems = sheet.corrections(answers)
            rating.record_practice(enrolment, step, len(answers) - len(problems), len(answers))
            following = reverse("practice", args=[enrolment.key, step + 1])
            last = enrolment.get_absolute_url() + "?start"
            context |= {"lesson": exercise.lesson, "following": following if step + 1 < len(sheets) else last}
    return render(
        request,
        "rate/practice.html",
        context | sheet_context(sheet, study.design.instructions, request.POST, problems),
    )


@rater
def spreadsheet(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    study = enrolment.pool.study
    if _due(enrolment) and not enrolment.dealt:
        return redirect("practice", enrolment.key, len(enrolment.practice))
    if "download" in request.POST:
        if not (leases := rating.reserve(enrolment)):
            return idle(request, enrolment)
        return download(write_workbook(study.design, screens.sheets_of(study, leases)), "ratings", "xlsx")
    form = SpreadsheetForm.of(request)
    context: dict[str, Any] = {"form": form, "key": enrolment.key, "days": rating.SPREADSHEET_DAYS}
    if form.is_valid():
        try:
            with form.saved() as path:
                filled = read_workbook(path, screens.sheets_of(study, list(enrolment.leases.all())))
            stored = rating.submit_many(enrolment, filled)
            left = enrolment.leases.filter(state=Lease.State.OPEN).count()
            context["receipt"] = {"stored": stored, "repeated": len(filled) - stored, "left": left}
        except Refused as error:
            form.add_error(None, str(error))
            context["problems"] = error.problems if isinstance(error, BadCells) else []
    return render(request, "rate/spreadsheet.html", context, status=400 if form.errors else 200)


def _due(enrolment: Enrolment) -> bool:
    """Whether there is practice still to do."""
    return len(enrolment.practice) < len(screens.practice(enrolment.pool.study))


def _show(
    request: HttpRequest,
    lease: Lease,
    sheet: Sheet,
    values: Mapping[str, Any],
    problems: Mapping[str, str] | None = None,
) -> HttpResponse:
    enrolment = lease.enrolment
    done, total = screens.rater_progress(enrolment)
    context = sheet_context(sheet, enrolment.pool.study.design.instructions, values, problems)
    context |= {"lease": lease, "key": enrolment.key, "done": done, "total": total}
    return render(request, "rate/screen.html", context, status=400 if problems else 200)
