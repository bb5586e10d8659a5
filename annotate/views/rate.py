"""The rater's pages. They are built from `Sheet`s, so they can show and accept positions only."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from annotate.actions import rating
from annotate.actions.raters import note_writer
from annotate.designs import Answers, Invalid, Sheet
from annotate.designs.practice import translated
from annotate.errors import Refused
from annotate.formats.workbook import MAX_COMMENT, BadCells, read_workbook, write_workbook
from annotate.forms.raters import SpreadsheetForm
from annotate.languages import active
from annotate.languages.catalogues import ENGLISH
from annotate.languages.wording import grouped
from annotate.models import Enrolment, Lease, Pool
from annotate.queries import screens
from annotate.queries.crowd import must_be_asked
from annotate.queries.receipts import ScreenReceipt
from annotate.queries.work import free_slots
from annotate.views import drafts as autosave
from annotate.views.base import download, number, one_of
from annotate.views.entry import ask_consent
from annotate.views.participants import idle, in_turn, known_person, personal

rater = personal(Pool.Kind.RATING)


def sheet_context(
    sheet: Sheet,
    instructions: str,
    values: Mapping[str, Any] | None = None,
    problems: Mapping[str, str] | None = None,
    guidelines: str = "",
) -> dict[str, Any]:
    values, problems = values or {}, problems or {}
    # Each question with what has been entered and what is wrong with it, by the position that it is about.
    fields = defaultdict(list)
    for question in sheet.questions:
        given = str(values.get(question.name, ""))
        fields[question.position].append((question, given, problems.get(question.name)))
    cards = [(text, fields[position]) for position, text in enumerate(sheet.texts, 1)]
    kinds = [criterion.kind for criterion in sheet.page.criteria]
    if any(kind.shows_texts for kind in kinds) and not any(kind.about_each_text for kind in kinds):
        cards = []
    return {
        "sheet": sheet,
        "instructions": instructions,
        "guidelines": guidelines,
        "cards": cards,
        "screen_questions": fields[None],
        "values": values,
        "problems": problems,
    }


@in_turn
@rater
def next_screen(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    study = enrolment.pool.study
    if page := ask_consent(request, enrolment):
        return page
    if writer := known_person(request, enrolment.pool):
        note_writer(enrolment, writer)
    if (
        enrolment.pool.state == Pool.State.OPEN
        and not (enrolment.excluded or enrolment.ended)
        and not enrolment.dealt
    ):
        if not free_slots(enrolment, 1):
            return idle(request, enrolment)
        # Opening the link takes no slot, so a mail program's preview of it takes none either.
        if "start" not in request.GET:
            return render(
                request,
                "rate/intro.html",
                {
                    "design": study.design,
                    "key": enrolment.key,
                    "practice": _has_practice_left(enrolment),
                    "pseudonym": enrolment.participant.pseudonym,
                },
            )
        if _has_practice_left(enrolment):
            return redirect("practice", enrolment.key, len(enrolment.practice))
    if lease := rating.next_lease(enrolment):
        return _show(request, lease, screens.sheets_of(study, [lease])[lease.pk], lease.draft)
    return idle(request, enrolment)


@in_turn
@rater
def answer(request: HttpRequest, lease: Lease) -> HttpResponse:
    if request.method != "POST":
        return redirect(lease.enrolment)
    sheet = screens.sheets_of(lease.enrolment.pool.study, [lease])[lease.pk]
    page = autosave.submitted(request, lease, _fields(sheet))
    answer_number = number(request.POST.get("number"), 1)
    try:
        answers, comment = read_form(request, sheet)
    except Invalid as invalid:
        if lease.unit.withdrawn:
            return redirect(lease.enrolment)
        rating.hold_back(lease, page, answer_number)
        return _show(request, lease, sheet, request.POST, invalid.problems)
    receipt = rating.submit_page(lease, sheet, answers, comment, page, answer_number)
    if receipt is None:
        return _show(request, lease, sheet, request.POST, held_back=True)
    if receipt.dropped or receipt.reason:
        return render(request, "rate/receipt.html", {"receipt": receipt, "enrolment": lease.enrolment})
    if answers and sheet.exercise and sheet.exercise.lesson and (missed := sheet.corrections(answers)):
        design = lease.enrolment.pool.study.design
        context = sheet_context(sheet, design.shown_instructions, request.POST, missed, design.guidelines)
        return render(request, "rate/gold.html", context | {"following": lease.enrolment.get_absolute_url()})
    return redirect(lease.enrolment)


def read_form(request: HttpRequest, sheet: Sheet) -> tuple[Answers | None, str]:
    """A sent screen's answers, or None for a report, and its comment. Raises `Invalid`."""
    comment = request.POST.get("comment", "").replace("\r\n", "\n").replace("\0", "").strip()
    if len(comment) > MAX_COMMENT:
        raise Invalid(
            {"comment": gettext("Shorten this to %(limit)s characters.") % {"limit": grouped(MAX_COMMENT)}}
        )
    if "broken" not in request.POST:
        return sheet.parse(request.POST), comment
    if not comment:
        raise Invalid({"comment": gettext("Say what is wrong with this item.")})
    return None, comment


@rater
@require_POST
def draft(request: HttpRequest, lease: Lease) -> HttpResponse:
    sheet = screens.sheets_of(lease.enrolment.pool.study, [lease])[lease.pk]
    return autosave.save(request, lease, _fields(sheet))


@rater
def practice(request: HttpRequest, enrolment: Enrolment, step: int) -> HttpResponse:
    study = enrolment.pool.study
    sheets = screens.practice(study)
    stored = sheets[one_of(step, range(len(sheets)))]
    sheet, lesson = translated(stored)
    if stored.exercise and stored.exercise.is_built_in:
        active.show_texts_in(ENGLISH if sheet.texts == stored.texts else active.current().code)
    if _has_practice_left(enrolment) and not enrolment.dealt and not rating.begin_practice(enrolment):
        return redirect(enrolment)
    context: dict[str, Any] = {"step": step + 1, "steps": len(sheets), "key": enrolment.key}
    problems: Mapping[str, str] = {}
    if request.method == "POST":
        try:
            answers = sheet.parse(request.POST)
        except Invalid as invalid:
            problems = invalid.problems
        else:
            problems = sheet.corrections(answers)
            asked = len(sheet.known_questions)
            rating.record_practice(enrolment, step, asked - len(problems), asked)
            following = reverse("practice", args=[enrolment.key, step + 1])
            last = enrolment.get_absolute_url() + "?start"
            context |= {"lesson": lesson, "following": following if step + 1 < len(sheets) else last}
    return render(
        request,
        "rate/practice.html",
        context
        | sheet_context(
            sheet, study.design.shown_instructions, request.POST, problems, study.design.guidelines
        ),
    )


@rater
def spreadsheet(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    study = enrolment.pool.study
    if _has_practice_left(enrolment) and not enrolment.dealt:
        return redirect("practice", enrolment.key, len(enrolment.practice))
    if "download" in request.POST:
        if must_be_asked(enrolment):
            return redirect(enrolment)
        if not (leases := rating.reserve(enrolment)):
            return idle(request, enrolment)
        return download(write_workbook(study.design, screens.sheets_of(study, leases)), "ratings", "xlsx")
    form = SpreadsheetForm.of(request)
    context: dict[str, Any] = {"form": form, "key": enrolment.key, "days": rating.SPREADSHEET_DAYS}
    if form.is_valid():
        try:
            with form.saved() as path:
                filled = read_workbook(path, screens.sheets_of(study, list(enrolment.leases.all())))
            context["receipt"] = _upload_receipt(enrolment, rating.submit_spreadsheet(enrolment, filled))
        except Refused as error:
            form.add_error(None, str(error))
            context["problems"] = error.problems if isinstance(error, BadCells) else []
    return render(request, "rate/spreadsheet.html", context, status=400 if form.errors else 200)


def _upload_receipt(enrolment: Enrolment, receipts: Sequence[ScreenReceipt]) -> dict[str, Any]:
    not_counted = defaultdict(list)
    for receipt in receipts:
        if receipt.reason:
            not_counted[receipt.reason].append(receipt.number)
    return {
        "stored": sum(receipt.stored for receipt in receipts),
        "repeated": sum(not receipt.stored and not receipt.dropped for receipt in receipts),
        "reported": [receipt.number for receipt in receipts if receipt.reported],
        "not_counted": list(not_counted.items()),
        "dropped": [receipt for receipt in receipts if receipt.dropped],
        "left": enrolment.leases.filter(state=Lease.State.OPEN).count(),
    }


def _fields(sheet: Sheet) -> autosave.DraftFields:
    return autosave.DraftFields(["comment", *(question.name for question in sheet.questions)])


def _has_practice_left(enrolment: Enrolment) -> bool:
    """Whether there is practice still to do."""
    return len(enrolment.practice) < len(screens.practice(enrolment.pool.study))


def _show(
    request: HttpRequest,
    lease: Lease,
    sheet: Sheet,
    values: Mapping[str, Any],
    problems: Mapping[str, str] | None = None,
    held_back: bool = False,
) -> HttpResponse:
    enrolment = lease.enrolment
    done, total = screens.rater_progress(enrolment)
    design = enrolment.pool.study.design
    context = sheet_context(sheet, design.shown_instructions, values, problems, design.guidelines)
    context |= {"lease": lease, "key": enrolment.key, "done": done, "total": total}
    context |= {"draft_state": autosave.state(lease, _fields(sheet)), "held_back": held_back}
    # A stale tab that is drawn again stays stale. Only a screen handed back waits for a later answer.
    waiting = lease.state in (Lease.State.OPEN, Lease.State.EXPIRED)
    context["answer_number"] = lease.answer_count + 1 if waiting else 1
    return render(request, "rate/screen.html", context, status=400 if problems else 200)
