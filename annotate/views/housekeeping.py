"""The Manage tab of a campaign or a study, and the page that confirms a deletion."""

from typing import Any

from django.contrib import messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotate.actions import deletion, housekeeping
from annotate.actions.rating_again import rate_again
from annotate.designs import PRESETS
from annotate.forms.housekeeping import CloneForm, DeleteForm, RateAgainForm, RenameForm
from annotate.models import Campaign, Corpus, Experiment, Study, System, TopicSet, Training
from annotate.queries import uses
from annotate.views.access import View, researcher
from annotate.views.base import corpus_page
from annotate.views.studies import study_page

# The page that lists each kind of row, and the step that it belongs to.
LISTED_AT: dict[type[Model], tuple[str, str]] = {
    System: ("systems", "Outputs"),
    Experiment: ("systems", "Outputs"),
    Training: ("trainings", "Outputs"),
    Study: ("studies", "Design"),
    TopicSet: ("topics", "Topics"),
    Campaign: ("campaigns", "Write"),
}


def campaign(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Campaign, pk=pk)
    context = _forms(request, found)
    return _act(request, found, context) or corpus_page(
        request, found.corpus, "Write", "campaigns/manage.html", campaign=found, **context
    )


def study(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Study, pk=pk)
    context = _forms(request, found)
    if found.is_imported:
        form = context["rate_again"] = RateAgainForm.of(request, study=found)
        if form.is_valid():
            with form.refusals():
                data = form.cleaned_data
                design = PRESETS[data["design"]]
                created = rate_again(found, data["name"], design, data["systems"], researcher(request))
                return _show_new_study(request, found, created)
    return _act(request, found, context) or study_page(request, found, "studies/manage.html", **context)


def _forms(request: HttpRequest, owner: Campaign | Study) -> dict[str, Any]:
    noun = housekeeping.noun_of(owner)
    return {
        "owner": owner,
        "noun": noun,
        "rename": RenameForm.of(request, name=owner.name),
        "clone": CloneForm.of(request, initial={"name": f"{owner.name[:90]} (copy)"}),
        "delete_url": reverse(f"delete_{noun}", args=[owner.pk]),
    }


def _act(request: HttpRequest, owner: Campaign | Study, context: dict[str, Any]) -> HttpResponse | None:
    """Do what one of the forms that campaigns and studies share has asked for."""
    rename, clone, user = context["rename"], context["clone"], researcher(request)
    if rename.is_valid():
        with rename.refusals():
            housekeeping.rename(owner, rename.cleaned_data["name"], user)
            return redirect(request.path)
    if clone.is_valid():
        with clone.refusals():
            copy = housekeeping.clone(owner, clone.cleaned_data["name"], user)
            if isinstance(owner, Study) and isinstance(copy, Study):
                return _show_new_study(request, owner, copy)
            messages.success(request, f"This is a draft, with the articles and topics of “{owner.name}”.")
            return redirect(copy)
    if "archive" in request.POST or "bring_back" in request.POST:
        housekeeping.set_archived(owner, "archive" in request.POST, user)
        return redirect(request.path)
    return None


def _show_new_study(request: HttpRequest, old: Study, new: Study) -> HttpResponse:
    before, now = (set(each.items.values_list("article", "control", "value")) for each in (old, new))
    if before == now:
        messages.success(request, f"This is a draft, with the same items as “{old.name}”.")
    else:
        messages.warning(
            request,
            f"This is a draft, and its items differ. It has {len(now):,}, and “{old.name}” has "
            f"{len(before):,}. They have {len(before & now):,} in common.",
        )
    return redirect(new)


def deleting(model: type[uses.Deletable]) -> View:
    """The view that deletes a row of this model, after saying what goes with it or what still uses it."""

    def delete(request: HttpRequest, pk: int) -> HttpResponse:
        row: Any = get_object_or_404(model, pk=pk)
        title, form = uses.title_of(row), DeleteForm.of(request)
        route, stage = LISTED_AT.get(model, ("", ""))
        if form.is_valid():
            with form.refusals():
                deletion.delete(row, researcher(request))
                messages.success(request, f"Deleted {title}.")
                return redirect(route, row.corpus_id) if route else redirect("home")
        return corpus_page(
            request,
            row if isinstance(row, Corpus) else row.corpus,
            stage,
            "corpus/delete.html",
            row=row,
            name=title,
            noun=uses.NOUNS[model],
            uses=uses.uses_of(row),
            what_goes=uses.what_goes(row),
            form=form,
        )

    return delete
