"""The pages on which a researcher adds to a study that has been opened, or deals with its broken items."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import additions, broken_items
from annotate.errors import Refused
from annotate.forms.additions import (
    AdditionForm,
    AdviceForm,
    DropForm,
    HandBackForm,
    MoreAnswersForm,
    MoreItemsForm,
    MoreRatersForm,
    NewPanelForm,
)
from annotate.models import Pool, Recruitment, Study
from annotate.queries.additions import describe, what_was_added
from annotate.queries.broken_items import reported_items
from annotate.queries.counting import dropped_items
from annotate.queries.work import progress
from annotate.views.access import researcher
from annotate.views.base import number
from annotate.views.studies import study_page
from ctrlsum.stats.wording import count


def more(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk, provenance="")
    forms: dict[str, AdditionForm] = {
        "items_form": MoreItemsForm.of(request, study=study),
        "raters_form": MoreRatersForm.of(request, study=study),
        "answers_form": MoreAnswersForm.of(request, study=study),
        "panel_form": NewPanelForm.of(request, study=study),
    }
    advice = AdviceForm.of(request, study=study)
    for form in (*forms.values(), advice):
        if form.is_valid():
            with form.refusals():
                _extend(request, study, form)
                return redirect(study)
    if advice.errors:
        messages.error(request, advice.problems())
        return redirect("study_more", pk)
    made = [(addition, describe(addition)) for addition in study.additions.order_by("pk")]
    for form in forms.values():
        # This page shows every addition so far, so a form that is sent again from it is not stale.
        form.data["seen"] = str(len(made))  # type: ignore[index]
    is_paid = Recruitment.objects.filter(pool=study.pool_id).exists()
    return study_page(request, study, "studies/more.html", additions=made, is_paid=is_paid, **forms)


def _extend(request: HttpRequest, study: Study, form: AdditionForm) -> None:
    wanted, screens_before = form.wanted(), progress(study.pool).wanted
    addition = additions.extend(study, wanted, researcher(request), form.cleaned_data["seen"])
    screens = count(progress(study.pool).wanted - screens_before, "more screen")
    sentences = [f"Added {what_was_added(addition)}: {screens} to rate."]
    if study.pool.state == Pool.State.CLOSED:
        sentences.append("The study is open again.")
    if wanted.names:
        sentences.append("The new raters’ links are below.")
    elif wanted.raters or wanted.is_crowd:
        sentences.append("Recruit the new raters under Crowd and pay.")
    if wanted.items or (wanted.answers and not wanted.is_new_panel):
        if Recruitment.objects.filter(pool=study.pool_id).exists():
            sentences.append("Those who have their completion code get no more work, so recruit others.")
        else:
            sentences.append("Ask your raters to open their links again.")
    messages.success(request, " ".join(sentences))
    if (drawn := addition.items.count()) < wanted.items:
        messages.warning(request, f"Only {drawn:,} of the {wanted.items:,} new items could be found.")


def broken(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk, provenance="")
    user, form = researcher(request), DropForm.of(request)
    if form.is_valid():
        with form.refusals():
            broken_items.drop(study, form.cleaned_data["number"], form.cleaned_data["reason"], user)
            messages.success(
                request, f"Item {form.cleaned_data['number']} is out of the study and its results."
            )
            return redirect("study_broken", pk)
    if request.method == "POST" and not form.is_bound:
        try:
            messages.success(request, _hand_or_put_back(request, study))
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("study_broken", pk)
    context = {"reported": reported_items(study), "dropped": dropped_items(study), "form": form}
    return study_page(request, study, "studies/broken.html", **context)


def _hand_or_put_back(request: HttpRequest, study: Study) -> str:
    if "put_back" in request.POST:
        item = number(request.POST["put_back"])
        broken_items.put_back(study, item, researcher(request))
        return f"Item {item} is back in the study, with the answers that it had."
    form = HandBackForm(request.POST)
    if not form.is_valid():
        raise Refused(f"Nothing was changed. {form.problems()} You wrote: {form['note'].value() or ''}")
    item, note = form.cleaned_data["number"], form.cleaned_data["note"]
    screens = count(broken_items.hand_back(study, item, note, researcher(request)), "screen")
    return f"Handed back {screens} of item {item}. Ask those who reported it to open their links again."
