"""An experiment's results and a training's curve."""

from collections.abc import Collection

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions.experiment_quotes import quotes
from annotate.actions.experiment_studies import study_from, study_name
from annotate.actions.experiments import allow
from annotate.models import Experiment, Training
from annotate.queries.captions import report
from annotate.queries.curves import AXES, curves
from annotate.queries.modelling import TASKS, results_by_task
from annotate.views.access import researcher
from annotate.views.allowances import cap_context
from annotate.views.base import corpus_page, download, one_of, plot
from ctrlsum.metrics.catalogue import in_order, label_of

FORMATS = {"tex": "LaTeX", "md": "Markdown", "csv": "CSV", "svg": "SVG", "pdf": "PDF"}


def experiment(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Experiment, pk=pk)
    if "task" in request.POST:
        return redirect(study_from(found, one_of(request.POST["task"], TASKS)))
    capping = cap_context(request, getattr(found, "allowance", None), found.job, lambda: quotes(found))
    if (form := capping.get("cap_form")) and form.is_valid():
        with form.refusals():
            return redirect(allow(found, form.cleaned_data["cap"], researcher(request)))
    parts = [
        {
            "task": task,
            "title": TASKS[task],
            "results": results,
            "metrics": {name: label_of(name) for name in in_order(results[0].figures)},
            "plotted": _plotted(request.GET.get("metric", ""), results[0].figures),
            "report": report(found, task, results),
            "studies": found.corpus.studies.filter(name=study_name(found, task)).order_by("pk"),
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
        **capping,
        formats=FORMATS,
        trainings=found.trainings.select_related("job").defer("curve").order_by("pk"),
        axes={
            axis: title
            for axis, (title, _) in AXES.items()
            if found.release_id and curves(found, axis, "rouge1")
        },
    )


def _plotted(asked: str, measured: Collection[str]) -> str:
    """The metric that was asked for or, if this task lacks it, the first that it has."""
    if asked in measured:
        return asked
    return next(iter(in_order(measured)), "")


def figures(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    found = get_object_or_404(Experiment, pk=pk)
    results = results_by_task(found)
    task = one_of(request.GET.get("task"), results)
    name, made = f"{found.name} {task}", report(found, task, results[task])
    if extension in ("svg", "pdf"):
        from ctrlsum.metrics.display import curve_plot, figures_plot  # It loads matplotlib.

        format, metric = one_of(extension, ("svg", "pdf")), request.GET.get("metric", "")
        metric = metric if metric in results[task][0].figures else ""
        if axis := request.GET.get("axis"):
            points = curves(found, one_of(axis, AXES), metric or "rouge1")
            return plot(
                curve_plot(points, AXES[axis][0], metric or "rouge1", format), f"{name} {axis}", extension
            )
        return plot(figures_plot(made.figures, format, metric), name, extension)
    table = made.table
    formats = {"tex": table.latex, "md": table.markdown, "csv": table.csv}
    return download(formats[one_of(extension, formats)](), name, extension)


def loss(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    from ctrlsum.metrics.display import loss_plot  # It loads matplotlib.

    found = get_object_or_404(Training, pk=pk)
    stage = one_of(request.GET.get("stage"), found.curve)
    return plot(
        loss_plot(found.curve[stage], one_of(extension, ("svg", "pdf"))), f"{found.name} {stage}", extension
    )
