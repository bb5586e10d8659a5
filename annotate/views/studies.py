from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.actions import raters
from annotate.actions.studies import create_study, delete_draft
from annotate.designs import PILOT
from annotate.designs.plan import StudyPlan
from annotate.forms.imports import RatingsForm
from annotate.forms.raters import InviteForm
from annotate.forms.studies import DESIGNS, DesignFileForm, StudyForm
from annotate.forms.writing import NoteForm
from annotate.models import Corpus, Enrolment, Lease, Pool, Study
from annotate.queries import corpora, screens
from annotate.queries.additions import raters_an_item, unshared_slots
from annotate.queries.broken_items import reported_items
from annotate.queries.counting import barred, dropped_items, withdrawn_items
from annotate.queries.inputs import draw_of
from annotate.queries.offers import system_names
from annotate.queries.raters import comments, events, records
from annotate.queries.recognisable import giveaways
from annotate.queries.renamed import renamed_since
from annotate.queries.sampling import failures_left_out, sampling
from annotate.queries.work import progress
from annotate.views.access import researcher
from annotate.views.base import corpus_page, log, number, one_of, paginate
from annotate.views.imports import receive
from annotate.views.rate import sheet_context
from ctrlsum.stats.wording import count

RATERS_A_PAGE = 100


def study_page(request: HttpRequest, study: Study, template: str, **context: Any) -> HttpResponse:
    stage = "Results" if template.startswith("results/") else "Raters"
    if template == "studies/design.html":
        stage = "Rate"
    if study.design.key == PILOT.key:
        stage = "Review"
    return corpus_page(
        request, study.corpus, stage, template, study=study, renamed=renamed_since(study), **context
    )


def studies(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = RatingsForm.of(request)
    if form.is_valid():
        with form.refusals():
            return receive(request, form, corpus.project, corpus.name)
    design_form = DesignFileForm.of(request)
    if design_form.is_valid():
        with design_form.refusals():
            plan = design_form.plan(corpus)
            created = create_study(corpus, plan)
            report_on_draft(request, created, plan)
            return redirect(created)
    return corpus_page(
        request,
        corpus,
        "Rate",
        "studies/list.html",
        studies=corpora.with_progress(corpora.studies(corpus)),
        designs=DESIGNS.values(),
        form=form,
        design_form=design_form,
    )


def report_on_draft(request: HttpRequest, study: Study, plan: StudyPlan, notes: Sequence[str] = ()) -> None:
    """Say where a draft differs from what was asked for."""
    if not plan.item_list and (items := study.items.count()) < plan.items:
        messages.info(request, f"Only {count(items, 'item')} could be compared, so the study has no more.")
    for note in notes:
        messages.warning(request, note)


def new(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = StudyForm.of(request, design=DESIGNS[one_of(key, DESIGNS)], systems=system_names(corpus))
    if form.is_valid():
        with form.refusals():
            plan = form.plan()
            created = create_study(corpus, plan)
            report_on_draft(request, created, plan, form.notes)
            return redirect(created)
    return corpus_page(request, corpus, "Rate", "studies/new.html", form=form)


def study(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Study, pk=pk)
    form = InviteForm.of(request)
    if form.is_valid():
        _invite(request, found, **form.cleaned_data)
        return redirect(found)
    if "delete" in request.POST:
        delete_draft(found)
        log(request, "deleted", f"the study “{found.name}”, of {found.corpus.name}")
        return redirect("studies", found.corpus_id)
    return study_page(
        request,
        found,
        "studies/study.html",
        form=form,
        progress=progress(found.pool),
        sampling=sampling(found),
        left_out=failures_left_out(draw_of(found)),
        page=paginate(request, records(found), RATERS_A_PAGE),
        comments=comments(found)[:200],
        withdrawn=withdrawn_items(found).count(),
        dropped=dropped_items(found).count(),
        held_up=sum(each.lacks_answers for each in reported_items(found)),
        unshared=unshared_slots(found),
        raters_an_item=raters_an_item(found),
        events=events(found),
        giveaways=giveaways(found) if found.pool.state == Pool.State.DRAFT else [],
    )


def _invite(request: HttpRequest, study: Study, names: list[str], panel: str, first_come: bool) -> None:
    earlier = set(study.pool.enrolments.values_list("pk", flat=True))
    invited = raters.invite(study, names, panel, even_shares=not first_come)
    labels = raters.told_apart(names)
    if known := [label for label, rater in zip(labels, invited, strict=True) if rater.pk in earlier]:
        messages.warning(
            request,
            f"No new link was made for {', '.join(known)}: that name has one already. "
            "If this is another person, add something to the name, such as an initial.",
        )
    if numbered := [label for label, name in zip(labels, names, strict=True) if label != name]:
        messages.info(request, f"A name that is listed twice gets two links. See {', '.join(numbered)}.")


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """A rater's screens, item by item, with nothing stored."""
    found = get_object_or_404(Study, pk=pk, provenance="")
    step = number(request.GET.get("step"))
    item, page = divmod(step, len(found.design.pages))
    if "item" in request.GET:
        item, page = number(request.GET["item"]) - 1, 0
    remaining = found.items.filter(number__gt=item, dropped_because="").exclude(pk__in=withdrawn_items(found))
    if not (shown := remaining.order_by("number").first()):
        return redirect(found)
    step = (shown.number - 1) * len(found.design.pages) + page
    context = sheet_context(
        screens.preview(found, shown, page), found.design.instructions, guidelines=found.design.guidelines
    )
    return render(request, "rate/preview.html", context | {"study": found, "step": step + 1})


@require_POST
def rater(request: HttpRequest, pk: int) -> HttpResponse:
    enrolment = get_object_or_404(Enrolment, pk=pk, pool__kind=Pool.Kind.RATING)
    action = one_of(request.POST.get("action"), ("exclude", "reinstate", "revoke", "restore", "pass_on"))
    form = NoteForm(request.POST)
    if not form.is_valid():
        messages.error(request, f"Nothing was changed. {form.problems()} You wrote: {form['note'].value()}")
        return redirect(enrolment.pool.study)
    note = form.cleaned_data["note"]
    if action in ("revoke", "restore"):
        raters.set_revoked(enrolment, researcher(request), action == "revoke", note)
    elif action == "pass_on":
        raters.pass_share_on(enrolment, researcher(request), note)
        messages.info(
            request, "The rest of their share is open to the others. Ask them to open their links again."
        )
    else:
        _set_excluded(request, enrolment, action == "exclude", note)
    return redirect(enrolment.pool.study)


def _set_excluded(request: HttpRequest, enrolment: Enrolment, excluded: bool, note: str) -> None:
    """Exclude or reinstate a rater, and say what that has done to the results."""
    counted = enrolment.leases.filter(state=Lease.State.DONE, slot__isnull=False)
    own_before, all_before = counted.count(), progress(enrolment.pool).done
    raters.set_excluded(enrolment, researcher(request), excluded, note)
    if excluded:
        text = f"Screens of theirs that no longer count: {own_before}."
        if replaced := progress(enrolment.pool).done - (all_before - own_before):
            text += f" Other raters’ late answers now count in their place for {replaced}."
    else:
        text = f"Screens of theirs that count again: {counted.count()}."
        waiting = enrolment.leases.filter(state=Lease.State.SURPLUS, slot__isnull=False, usable=True)
        if displaced := waiting.exclude(barred()).count():
            text += f" Screens that do not, because other raters have taken their place: {displaced}."
    messages.info(request, text)
