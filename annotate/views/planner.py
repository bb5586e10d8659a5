"""The study planner: the power, time and cost of a study before it is run."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.planner import PLANNERS
from annotate.views.base import one_of, plot


def planner(request: HttpRequest, extension: str = "") -> HttpResponse:
    asking = one_of(request.GET.get("asking", "scores"), PLANNERS)
    defaults = {name: field.initial for name, field in PLANNERS[asking].base_fields.items()}
    form = PLANNERS[asking](defaults | request.GET.dict())
    context = {"form": form, "asking": asking, "ways": {name: each.title for name, each in PLANNERS.items()}}
    if form.is_valid() and form.cleaned_data["ratings_per_item"] > form.cleaned_data["raters"]:
        form.add_error("raters", "There must be at least as many raters as each item needs.")
    if not form.is_valid():
        return render(request, "results/planner.html", context)
    data = form.cleaned_data
    crews = sorted(
        n
        for n in {3, data["raters"], 2 * data["raters"], 4 * data["raters"]}
        if n >= data["ratings_per_item"]
    )
    if extension:
        from ctrlsum.stats.plots import power_plot  # It loads matplotlib, which few requests need.

        sizes = sorted({max(2, data["items"] * step // 10) for step in range(1, 31)})
        curves = {
            f"{n} raters": [(size, form.plan(raters=n, items=size).power) for size in sizes] for n in crews
        }
        return plot(power_plot(curves, one_of(extension, ("svg", "pdf"))), "power", extension)
    sizes = sorted({max(1, data["items"] // 2), data["items"], 2 * data["items"]})
    options = [(n, size, form.plan(raters=n, items=size)) for n in crews for size in sizes]
    return render(request, "results/planner.html", context | {"plan": form.plan(), "options": options})
