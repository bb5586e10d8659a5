"""An experiment's results and a training's curve. Imported at first use, as it loads scipy and matplotlib."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions.experiments import study_from
from annotate.models import Experiment, Result, Training
from annotate.queries.modelling import TASKS, results_by_task
from annotate.views.base import corpus_page, download, one_of, plot
from ctrlsum.metrics.display import figures_plot, figures_table, loss_plot
from ctrlsum.metrics.report import Figure

FORMATS = {"tex": "LaTeX", "md": "Markdown", "csv": "CSV", "svg": "SVG", "pdf": "PDF"}


def experiment(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Experiment, pk=pk)
    if "task" in request.POST:
        return redirect(study_from(found, one_of(request.POST["task"], TASKS)))
    parts = [
        {
            "task": task,
            "title": TASKS[task],
            "results": results,
            "table": figures_table(_figures(results), TASKS[task]),
        }
        for task, results in results_by_task(found).items()
    ]
    return corpus_page(
        request,
        found.corpus,
        "Generate",
        "experiments/experiment.html",
        experiment=found,
        parts=parts,
        formats=FORMATS,
    )


def figures(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    found = get_object_or_404(Experiment, pk=pk)
    results = results_by_task(found)
    task = one_of(request.GET.get("task"), results)
    name, rows = f"{found.name} {task}", _figures(results[task])
    if extension in ("svg", "pdf"):
        return plot(figures_plot(rows, one_of(extension, ("svg", "pdf"))), name, extension)
    table = figures_table(rows, TASKS[task])
    formats = {"tex": table.latex, "md": table.markdown, "csv": table.csv}
    return download(formats[one_of(extension, formats)](), name, extension)


def loss(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    found = get_object_or_404(Training, pk=pk)
    stage = one_of(request.GET.get("stage"), found.curve)
    return plot(
        loss_plot(found.curve[stage], one_of(extension, ("svg", "pdf"))), f"{found.name} {stage}", extension
    )


def _figures(results: Sequence[Result]) -> dict[str, dict[str, Figure]]:
    return {each.name: {metric: Figure(**f) for metric, f in each.figures.items()} for each in results}
