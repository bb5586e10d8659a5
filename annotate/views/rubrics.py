"""A study's Design tab: its file, its editor, and its practice and gold items."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotate.actions.study_edits import CHANGED_MEANWHILE, edit_draft, is_editable, put_exercise
from annotate.designs import Invalid, Sheet
from annotate.designs.plan import StudyPlan
from annotate.errors import Refused
from annotate.forms.exercises import ExerciseForm, answers_as_fields, range_name, read_right_answers
from annotate.forms.studies import StudyForm
from annotate.models import Study
from annotate.queries.exercises import USES, Place, find_exercise, listed_exercises, name_of
from annotate.queries.offers import system_names
from annotate.queries.plans import design_file, plan_of
from annotate.queries.recognisable import giveaways
from annotate.queries.sampling import sampling
from annotate.views.base import corpus_page, download, number, one_of
from annotate.views.rate import sheet_context
from annotate.views.studies import report_on_draft, study_page
from ctrlsum.stats.wording import count


def _designed_here(pk: int) -> Study:
    study = get_object_or_404(Study, pk=pk)
    if not study.has_own_design:
        raise Http404
    return study


def _place(request: HttpRequest) -> Place:
    use = one_of(request.GET.get("use", USES[0]), USES)
    return Place(number(request.GET.get("page")), use, request.GET.get("item", ""))


def design(request: HttpRequest, pk: int) -> HttpResponse:
    study = _designed_here(pk)
    if "normalise" in request.POST:
        study = edit_draft(study, lambda plan: replace(plan, normalise=True))
        messages.success(request, "The summaries are normalised, and the methods text will say so.")
        return redirect(study)
    if "remove" in request.POST:
        put_exercise(study, _place(request), None)
        return redirect("study_design", pk)
    plan = plan_of(study)
    return study_page(
        request,
        study,
        "studies/design.html",
        plan=plan,
        pages=listed_exercises(study, plan.design),
        sampling=sampling(study),
        giveaways=giveaways(study),
        editable=is_editable(study),
    )


def file(request: HttpRequest, pk: int) -> HttpResponse:
    study = _designed_here(pk)
    return download(design_file(study), study.name, "toml")


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    study = _designed_here(pk)
    if request.method != "POST" and not is_editable(study):
        messages.info(request, "This study has been opened, so its design is fixed. A clone can be edited.")
        return redirect("study_design", pk)
    shown = plan_of(study)
    form = StudyForm.of(request, design=shown.design, systems=system_names(study.corpus), draft=shown)

    def as_edited(stored: StudyPlan) -> StudyPlan:
        if stored != shown:
            raise Refused("Someone else saved this draft at the same moment, so nothing was saved.")
        return form.plan()

    if form.is_valid():
        with form.refusals():
            report_on_draft(request, edit_draft(study, as_edited), form.plan(), form.notes)
            return redirect("study_design", pk)
    return corpus_page(request, study.corpus, "Rate", "studies/new.html", form=form, study=study)


def exercise(request: HttpRequest, pk: int) -> HttpResponse:
    """The texts of a practice or gold item."""
    study, place = _designed_here(pk), _place(request)
    design = plan_of(study).design
    if place.page >= len(design.pages):
        raise Http404
    page, found = design.pages[place.page], find_exercise(design, place)
    if place.item and not found:
        # What was typed is kept as a further item, beside the other person's version.
        messages.warning(request, "That item has been changed or removed meanwhile, so this is a new one.")
        place = replace(place, item="")
    form = ExerciseForm.of(request, page=page, use=place.use, exercise=found)
    if form.is_valid():
        with form.refusals():
            put_exercise(study, place, form.exercise())
            if found and (cleared := len(found.answers) - len(form.exercise().answers)):
                messages.warning(
                    request, f"That cleared {count(cleared, 'right answer')} about a text that you changed."
                )
            saved = replace(place, item=name_of(page, form.exercise()))
            return redirect(f"{reverse('right_answers', args=[pk])}?{saved.query}")
    return corpus_page(
        request, study.corpus, "Rate", "studies/exercise.html", study=study, form=form, place=place
    )


def right_answers(request: HttpRequest, pk: int) -> HttpResponse:
    """The researcher answers an item on the screen that raters will get."""
    study, place = _designed_here(pk), _place(request)
    design = plan_of(study).design
    if not (found := find_exercise(design, place)):
        messages.error(request, CHANGED_MEANWHILE)
        return redirect("study_design", pk)
    sheet = Sheet.of_exercise(design.pages[place.page], found)
    values, problems, refusal = answers_as_fields(sheet), {}, ""
    if request.method == "POST":
        values = {name: str(request.POST[name]) for name in request.POST}
        try:
            put_exercise(study, place, replace(found, answers=read_right_answers(sheet, values)))
            return redirect("study_design", pk)
        except Invalid as invalid:
            problems = dict(invalid.problems)
        except Refused as error:
            refusal = str(error)
    ranges = [
        (question, range_name(question), values.get(range_name(question), ""))
        for question in sheet.questions
        if question.kind.has_anchors
    ]
    context = sheet_context(sheet, design.instructions, values, problems, design.guidelines)
    context |= {"study": study, "place": place, "ranges": ranges, "refusal": refusal}
    return render(request, "studies/right_answers.html", context)
