"""A study's model judges: adding one, its report, its answers and its files."""

import json

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import judges as changes
from annotate.actions.judge_imports import import_judges
from annotate.designs import Criterion, judging
from annotate.errors import Refused
from annotate.formats.mapped import Mapped
from annotate.forms.housekeeping import DeleteForm
from annotate.forms.judges import ImportJudgeForm, JudgeForm, MoreItemsForm
from annotate.models import Judge, Study
from annotate.queries import judge_answers, judge_comparisons, judge_reports
from annotate.queries.chat import settings_named
from annotate.queries.judges import is_stale, showings
from annotate.views.access import researcher
from annotate.views.allowances import cap_context
from annotate.views.base import download, log, number, one_of, paginate, plot
from annotate.views.results import rater_names
from annotate.views.studies import study_page
from ctrlsum.stats.judges.alt_test import EPSILONS, USUAL_EPSILON
from ctrlsum.stats.tables import Table


def judges(request: HttpRequest, pk: int) -> HttpResponse:
    study, user = get_object_or_404(Study, pk=pk), researcher(request)
    form, upload = JudgeForm.of(request, study=study), ImportJudgeForm.of(request)
    if form.is_valid():
        with form.refusals():
            data = form.cleaned_data
            if not (settings := settings_named(study.corpus.project_id, data["model"])):
                raise Refused("That chat model has been deleted.")
            name, further = data["name"] or data["model"], data.get("further_items", 0)
            return redirect(changes.create(study, name, settings, further, user, form.questions()))
    if upload.is_valid():
        with upload.refusals(), upload.saved() as path:
            source = Mapped(path)
            made = import_judges(study, source, upload.cleaned_data["name"], user)
            messages.info(request, source.notes.in_brief(source.name))
            return redirect(made[0]) if len(made) == 1 else redirect("judges", pk)
    rows = study.judges.select_related("job").order_by("pk")
    with_a_score = Count("items", distinct=True, filter=Q(items__judgements__value__isnull=False))
    asked = judging.for_judges(study.design).criteria
    return study_page(
        request,
        study,
        "judges/list.html",
        judges=rows.annotate(given=Count("items", distinct=True), rated=with_a_score),
        form=form,
        upload=upload,
        asked=asked,
        skipped=[each.name for each in study.design.criteria if each not in asked],
    )


def judge(request: HttpRequest, pk: int) -> HttpResponse:
    found, user = get_object_or_404(Judge, pk=pk), researcher(request)
    stale = is_stale(found)
    allowance = getattr(found, "allowance", None)
    capping = cap_context(request, allowance, found.job, lambda: [] if stale else [changes.quote(found)])
    more, delete = MoreItemsForm.of(request), DeleteForm.of(request)
    if (cap_form := capping.get("cap_form")) and cap_form.is_valid():
        with cap_form.refusals():
            return redirect(changes.allow(found, cap_form.cleaned_data["cap"], user))
    if more.is_valid():
        with more.refusals():
            return redirect(changes.extend(found, more.cleaned_data["further_items"], user))
    if delete.is_valid():
        changes.delete(found, user)
        return redirect("judges", found.study_id)
    index, criterion = _criterion(request, found)
    compared = judge_comparisons.all_comparisons(found, _epsilon(request))
    comparisons = [each for each in compared if each.criterion.name == criterion.name]
    can_grow = found.chat and not stale and not found.study.is_imported
    has_finished = not found.items.filter(done=False).exists()
    return study_page(
        request,
        found.study,
        "judges/judge.html",
        judge=found,
        stale=stale,
        criteria=judge_answers.criteria_of(found),
        index=index,
        comparisons=comparisons,
        alone=None if comparisons else judge_comparisons.alone(found, criterion),
        has_answers=judge_answers.judgements(found).exists(),
        cautions=judge_reports.cautions(found),
        method=judge_reports.method(found, compared),
        epsilon=_epsilon(request),
        epsilons=EPSILONS,
        prompt=_first_prompt(found),
        more=more if more.is_bound or (can_grow and has_finished) else None,
        delete=delete,
        rater_names=rater_names(request, found.study),
        **capping,
    )


def _criterion(request: HttpRequest, found: Judge) -> tuple[int, Criterion]:
    criteria = judge_answers.criteria_of(found) or found.design.criteria
    index = one_of(number(request.GET.get("criterion")), range(len(criteria)))
    return index, criteria[index]


def _epsilon(request: HttpRequest) -> float:
    return {str(each): each for each in EPSILONS.values()}.get(request.GET.get("epsilon", ""), USUAL_EPSILON)


def _first_prompt(found: Judge) -> str:
    item = found.items.order_by("turn").first() if found.chat else None
    showing = next(showings(found, item), None) if item else None
    return judging.call_for(found.design, showing.sheet).messages[0]["content"] if showing else ""


def answers(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Judge, pk=pk)
    items = found.items.filter(done=True)
    if "failed" in request.GET:
        items = items.filter(pk__in=judge_answers.judgements(found).exclude(failure="").values("item"))
    page = paginate(
        request, items.select_related("article").prefetch_related("judgements").order_by("turn"), 10
    )
    numbers, criteria = judge_answers.item_numbers(found), {each.name: each for each in found.design.criteria}
    rows = [
        (
            item,
            numbers.get((item.article_id, item.control, item.value)),
            [
                (each, judge_answers.in_words(each, criteria[each.criterion]))
                for each in item.judgements.all()
            ],
        )
        for item in page
    ]
    return study_page(request, found.study, "judges/answers.html", judge=found, page=page, rows=rows)


def file(request: HttpRequest, pk: int, name: str, extension: str) -> HttpResponse:
    found = get_object_or_404(Judge, pk=pk)
    if name == "answers":
        return _answers_file(request, found, one_of(extension, ("csv", "jsonl")))
    _, criterion = _criterion(request, found)
    comparisons = (
        [] if is_stale(found) else judge_comparisons.comparisons(found, criterion, _epsilon(request))
    )
    by_panel = {each.panel: each for each in comparisons}
    comparison = by_panel[one_of(request.GET.get("panel", ""), by_panel)]
    tables, title = dict(comparison.tables), f"{found.name} {comparison.title} {name}"
    for each in comparison.estimates:
        if each.group != request.GET.get("group", ""):
            continue
        tables |= {"systems": each.systems, "pairs": each.pairs}
        if name == "corrected":
            from ctrlsum.stats.judges.plot import correction_plot  # It loads matplotlib.

            label = f"{criterion.name}: share of wins" if each.correction.side_by_side else criterion.name
            format = one_of(extension, ("svg", "pdf"))
            return plot(
                correction_plot(each.correction, label, comparison.scale == "binary", format), title, format
            )
    if name not in tables:
        raise Http404
    table = tables[name]
    # A CSV has no caption, so each of its rows says what it is about.
    about = {"Criterion": comparison.title, "Judge": found.name, "Provenance": found.provenance}
    rows = tuple((*row, *about.values()) for row in table.rows)
    formats = {"tex": table.latex, "md": table.markdown, "csv": Table("", (*table.header, *about), rows).csv}
    return download(formats[one_of(extension, formats)](), title, extension)


def _answers_file(request: HttpRequest, found: Judge, extension: str) -> HttpResponse:
    log(request, "exported", f"{found.study.name}: the answers of {found.name}")
    rows, name = judge_answers.exported(found), f"{found.name} model-labelled"
    if extension == "jsonl":
        return download("".join(json.dumps(row) + "\n" for row in rows), name, extension)
    cells = tuple(tuple("" if cell is None else str(cell) for cell in row.values()) for row in rows)
    return download(Table("", judge_answers.EXPORT_COLUMNS, cells).csv(), name, extension)
