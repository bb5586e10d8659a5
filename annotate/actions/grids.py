"""The NEWTS paper's experiments: a training for each cell of a grid, then one experiment on them all."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import PurePath
from typing import Any

from django.db import transaction

from annotate.actions import inputs
from annotate.actions.experiments import start_when_trained, unused_experiment_name, usable_trainings
from annotate.actions.imports import Target
from annotate.actions.training import start_training
from annotate.errors import Refused
from annotate.models import Experiment, Release, Training
from annotate.models.inputs import ExperimentInputs
from annotate.queries import leakage
from annotate.queries.modelling import require_supported
from ctrlsum.training import TOPIC_METHODS, Recipe, preset
from modelsvc import jobs

MAX_CELLS = 60


@dataclass(frozen=True)
class Grid:
    methods: Sequence[str]
    # For the methods that take any seq2seq model. Empty is the preset's.
    models: Sequence[str] = ()
    # Several sizes, in percent of the training articles, or several epochs give learning curves.
    sizes: Sequence[int] = ()
    epochs: Sequence[int] = ()
    preset: str = "quick"
    settings: Sequence[str] = ()
    # The names of further systems to compare. Lead-3 is always included.
    systems: Sequence[str] = ()
    articles: int = 300

    def cells(self) -> dict[Recipe, str]:
        """Each recipe, with a name for its model."""
        found = {}
        axes: list[Any] = [each or [None] for each in (self.models, self.sizes, self.epochs)]
        for method, model, size, epochs in product(self.methods, *axes):
            chosen = []
            if model and method not in ("pplm", "cats"):
                chosen.append(f"backbone={model}")
            if size:
                chosen.append(f"share={size / 100}")
            if epochs:
                chosen.append(f"epochs={epochs}")
            try:
                recipe = preset(self.preset, method).changed([*self.settings, *chosen])
            except ValueError as error:
                raise Refused(str(error)) from error
            if recipe.method != method:
                raise Refused("Choose the methods as such, and not among the other settings.")
            backbone = re.sub("[,:]", "", PurePath(recipe.backbone).name)[:40]
            name = f"{backbone} + {TOPIC_METHODS[method]}"
            if len(self.sizes) > 1:
                name += f" · {size}%"
            if len(self.epochs) > 1:
                name += f" · {epochs} ep"
            found[recipe] = name
        return found


@transaction.atomic
def start_grid(release: Release, grid: Grid) -> Experiment:
    """Start the grid's trainings and its experiment. A cell already trained on this release is reused."""
    corpus = Target.of(release.corpus).locked()
    cells = grid.cells()
    if len(cells) > MAX_CELLS:
        raise Refused(f"That makes {len(cells)} models; the limit is {MAX_CELLS}.")
    if not release.artifact or not release.with_text:
        raise Refused("Training needs a finished release that has the articles' text.")
    for split in ("train", "test"):
        if split not in release.artifact.manifest["splits"]:
            raise Refused(
                f"This release has no summary in its {split} split. Collect more, and release again."
            )
    require_supported(corpus.project_id, grid.systems, ["topic"])
    trainings = [_training(release, recipe, name) for recipe, name in cells.items()]
    others = usable_trainings(corpus, grid.systems)
    # A model from another corpus may have been trained on what is the test split here.
    seen = leakage.trained_on_by(others, corpus)
    tested = corpus.articles.filter(split="test").exclude(tasks__submissions=None).order_by("pk")
    left_out = [pk for pk in tested.values_list("pk", flat=True) if pk in seen]
    experiment = corpus.experiments.create(
        name=unused_experiment_name(corpus),
        systems=list(dict.fromkeys(["lead-3", *grid.systems, *(each.name for each in trainings)])),
        tasks=["topic"],
        articles=[],
        release=release,
        size=grid.articles,
    )
    experiment.trainings.set([*trainings, *(other for other in others if not other.artifact_id)])
    sample = ExperimentInputs("test", release.artifact.manifest["splits"]["test"]["articles"], left_out)
    inputs.fix_experiment(experiment, sample, [*trainings, *others])
    start_when_trained(experiment.pk)
    return Experiment.objects.get(pk=experiment.pk)


def _training(release: Release, recipe: Recipe, name: str) -> Training:
    for known in release.trainings.select_related("job"):
        if known.recipe == asdict(recipe) and known.job:
            jobs.retry(known.job)
            return known
    unused_name, number = name, 1
    while Training.objects.filter(project=release.corpus.project, name=unused_name).exists():
        number += 1
        unused_name = f"{name} ({number})"
    return start_training(release.corpus, unused_name, recipe, release)
