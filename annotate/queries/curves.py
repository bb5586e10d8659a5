"""An experiment's figures, as rows and as learning curves."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

from annotate.models import Experiment, Result
from ctrlsum.metrics.report import Figure
from ctrlsum.training import METHODS

# The settings that a curve can run over, each with its axis's title and unit.
AXES = {"share": ("Training articles (%)", 100), "epochs": ("Epochs", 1)}


def figures_of(results: Iterable[Result]) -> dict[str, dict[str, Figure]]:
    return {
        result.name: {metric: Figure(**stored) for metric, stored in result.figures.items()}
        for result in results
    }


def curves(experiment: Experiment, axis: str, metric: str) -> dict[str, dict[float, Figure]]:
    """Return the learning curves of a metric. Each curve joins the models that differ only in `axis`."""
    figures, found = figures_of(experiment.results.all()), defaultdict[tuple, dict](dict)
    other = next(name for name in AXES if name != axis)
    for name, recipe in experiment.trainings.values_list("name", "recipe"):
        if figure := figures.get(name, {}).get(metric):
            _, unit = AXES[axis]
            points = found[recipe["backbone"], recipe["method"], recipe[other]]
            points[recipe[axis] * unit] = figure
    other_varies = len({fixed for _, _, fixed in found}) > 1
    labelled = {}
    for (backbone, method, fixed), points in found.items():
        label = f"{PurePath(backbone).name}, {METHODS[method]}"
        if other_varies:
            label += f", {other} {fixed}"
        if len(points) > 1:
            labelled[label] = points
    return labelled
