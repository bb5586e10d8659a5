"""A study's results: the page, and its plots, tables and other downloads."""

import io
import json
from collections.abc import Iterable
from typing import Any, Literal

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.functional import SimpleLazyObject

from annotate.actions.metrics import replace_own_metrics
from annotate.actions.studies import keep_presentation
from annotate.designs import PILOT
from annotate.errors import Refused
from annotate.formats.datasets import WRITERS
from annotate.formats.tables import Mapped
from annotate.forms.presentation import MetricsForm, PresentationForm
from annotate.models import Recruitment, Role, Study
from annotate.queries import ratings
from annotate.queries.coverage import coverage
from annotate.queries.crowd import pay_statement
from annotate.queries.datasets import rating_records
from annotate.queries.methods import facts
from annotate.queries.pilots import pilot_report
from annotate.queries.remembering import remembered
from annotate.queries.results import Slice, disputed, main_table, panels, presented, slices
from annotate.queries.sampling import sampling
from annotate.views.access import member
from annotate.views.base import download, log, number, one_of, plot
from annotate.views.studies import study_page
from ctrlsum.stats.tables import Table


def results(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if study.design.key == PILOT.key:
        context = {"report": pilot_report(study), "coverage": coverage(study), "sampling": sampling(study)}
        return study_page(request, study, "results/pilot.html", **context)
    if "keep" in request.POST:
        return _keep(request, study)
    metrics_form = MetricsForm.of(request)
    if metrics_form.is_valid():
        with metrics_form.refusals(), metrics_form.saved() as path:
            _add_metrics(request, study, Mapped(path))
            return redirect(request.get_full_path())
    if metrics_form.errors:
        messages.error(request, f"No metric was stored. {metrics_form.problems()}")
    return _results_page(request, study, metrics_form)


def _keep(request: HttpRequest, study: Study) -> HttpResponse:
    query = valid_choices(QueryDict(request.POST["keep"]), study).query().urlencode()
    if not keep_presentation(study, query, in_place_of=request.POST.get("kept", "")):
        messages.warning(
            request,
            "Other choices were kept after you opened this page, so yours were not. They are still shown "
            "here. Keep them again to replace the others.",
        )
        return redirect(f"{request.path}?{query}")
    log(request, "chose what to report of", study.name)
    messages.success(request, "The results now open with these choices, for everyone in the project.")
    return redirect("results", study.pk)


def _results_page(request: HttpRequest, study: Study, metrics_form: MetricsForm) -> HttpResponse:
    kept = valid_choices(QueryDict(study.presentation), study)
    asked = request.GET.copy()
    if "test" not in asked:
        asked = kept.query()
        asked.update(request.GET)
    form = PresentationForm(asked, study, panels(study))
    choices = form if form.is_valid() else kept
    presentation = choices.presentation()
    every = slices(study, pooled=presentation.pooled)
    shown = presented(every, presentation)
    tabs = {
        index: presentation.criterion_names.get(criterion.name, criterion.name)
        for index, criterion in enumerate(study.design.criteria)
        if not presentation.criteria or criterion.name in presentation.criteria
    }
    index = number(request.GET.get("criterion"))
    if index not in tabs:
        index = min(tabs)
    criterion = study.design.criteria[index]
    known = facts(study, every, shown)
    return study_page(
        request,
        study,
        criterion.kind.results_template,
        picks=SimpleLazyObject(lambda: ratings.picks(study)),
        index=index,
        tabs=tabs,
        parts=sorted(
            (part for part in shown if part.criterion == criterion),
            key=lambda part: form.stored["panels"].index(part.panel),
        ),
        paper=main_table(study, shown),
        grouped=study.items.exclude(group="").exists(),
        facts=known,
        coverage=known.coverage,
        form=form,
        presentation=presentation,
        choices=choices.query(),
        unkept=choices.query() != kept.query(),
        metrics_form=metrics_form,
        rater_names=rater_names(request, study),
    )


def valid_choices(query: QueryDict, study: Study) -> PresentationForm:
    form = PresentationForm(query, study, panels(study))
    if not form.is_valid():
        raise Refused(form.problems())
    return form


def rater_names(request: HttpRequest, study: Study) -> dict[str, str]:
    """The names that raters were invited under, by pseudonym. Only an owner sees them, and no download."""
    if member(request).role != Role.OWNER:
        return {}
    return dict(study.pool.enrolments.exclude(label="").values_list("participant__pseudonym", "label"))


def _add_metrics(request: HttpRequest, study: Study, source: Mapped) -> None:
    stored = replace_own_metrics(study, source)
    log(request, "added metrics", study.name)
    counts = ", ".join(f"{name} ({count:,} summaries)" for name, count in stored.items())
    text = f"Stored {counts}. The correlations are under Diagnostics. {source.notes.in_brief(source.name)}"
    messages.success(request, text)


def figure(request: HttpRequest, pk: int, name: str, extension: str) -> HttpResponse:
    part = _slice(request, pk)
    format = one_of(extension, ("svg", "pdf"))
    content = remembered(
        lambda: _drawn(part, name, format), name, format, part.report_state, sorted(part.points)
    )
    return plot(content, f"{part.name} {name}", extension)


def _drawn(part: Slice, name: str, format: Literal["svg", "pdf"]) -> bytes:
    from ctrlsum.stats import plots  # It loads matplotlib, which few requests need.

    if name == "ranking":
        return plots.ranking_plot(part.finding.standings, format, part.points)
    if part.report and name in part.report.plots:
        return part.report.plot(name, format)
    if name == "differences":
        return plots.difference_plot(part.analysis, format)
    draw = {"intervals": plots.interval_plot, "scores": plots.distribution_plot}
    return draw[one_of(name, draw)](part.analysis, format, part.points)


def table(request: HttpRequest, pk: int, name: str, extension: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if name == "paper":
        presentation = valid_choices(request.GET, study).presentation()
        parts = presented(slices(study, pooled=presentation.pooled), presentation)
        found, title = main_table(study, parts), study.name
    else:
        part = _slice(request, pk)
        found = part.finding.table if name == "ranking" else part.report_table(name) or part.tables.get(name)
        title = part.name
    if not found:
        raise Http404
    formats = {"tex": found.latex, "md": found.markdown, "csv": found.csv}
    return download(formats[one_of(extension, formats)](), f"{title} {name}", extension)


def disagreements(request: HttpRequest, pk: int) -> HttpResponse:
    part = _slice(request, pk)
    return study_page(request, part.study, "results/disagreements.html", part=part, rows=disputed(part))


def raw(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    log(request, "exported", f"{study.name}: ratings")
    rows = ratings.raw_rows(study, everything="all" in request.GET)
    if one_of(extension, ("csv", "jsonl", "parquet", "xlsx")) != "csv":
        WRITERS[extension](file := io.BytesIO(), "ratings", rating_records(study, "all" in request.GET))
        return download(file.getvalue(), f"{study.name} ratings", extension)
    cells = tuple(tuple("" if cell is None else str(cell) for cell in row.values()) for row in rows)
    return download(
        Table("", tuple(ratings.column_names()), cells).csv(),
        f"{study.name} ratings",
        "csv",
    )


def test_set(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk, design_json__key="purpose")
    return download(_json_lines(ratings.purpose_test_set(study)), f"{study.name} test set", "jsonl")


def datasheet(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    context: dict[str, Any] = {"study": study, "facts": facts(study, slices(study))}
    if recruitment := Recruitment.objects.filter(pool=study.pool_id).first():
        context |= {"recruitment": recruitment, "pay": "________ (it is in an owner's copy of this sheet)"}
        if member(request).role == Role.OWNER:
            context["pay"] = pay_statement(recruitment)
    text = render_to_string("results/datasheet.md", context)
    return download(text, f"{study.name} datasheet", "md")


def _slice(request: HttpRequest, pk: int) -> Slice:
    study = get_object_or_404(Study, pk=pk)
    index = one_of(number(request.GET.get("criterion")), range(len(study.design.criteria)))
    presentation = valid_choices(request.GET, study).presentation()
    parts = slices(study, study.design.criteria[index], pooled=presentation.pooled)
    for part in presented(parts, presentation):
        if (part.panel, part.group) == (request.GET.get("panel", ""), request.GET.get("group", "")):
            return part
    raise Http404


def _json_lines(rows: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
