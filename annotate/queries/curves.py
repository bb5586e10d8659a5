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
    return {each.name: {metric: Figure(**f) for metric, f in each.figures.items()} for each in results}


def curves(experiment: Experiment, axis: str, metric: str) -> dict[str, dict[float, Figure]]:
    """For each set of its models that differ in `axis` alone, their figures by it."""
    figures, found = figures_of(experiment.results.all()), defaultdict[tuple, dict](dict)
    other = next(name for name in AXES if name != axis)
    for name, recipe in experiment.trainings.values_list("name", "recipe"):
        if figure := figures.get(name, {}).get(metric):
            found[recipe["backbone"], recipe["method"], recipe[other]][recipe[axis] * AXES[axis][1]] = figure
    several = len({key[2] for key in found}) > 1
    return {
        f"{PurePath(backbone).name}, {METHODS[method]}" + f", {other} {fixed}" * several: points
        for (backbone, method, fixed), points in found.items()
        if len(points) > 1
    }
