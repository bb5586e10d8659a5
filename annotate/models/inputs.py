"""What each release, study, pilot, training and experiment was given when it was asked for.

A job reads these records and not the live data, and every description of a result is written from them.
They hold ids, counts and verdicts, never a writer's text, so erasing a writer leaves nothing of theirs here.
Whatever release 0.1 stored has no record, and nothing is claimed about how it was drawn.
"""

from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils import timezone


class Inputs(models.Model):
    """One record, in a table of its own because it can hold many ids. One of the four owners is set."""

    release = models.OneToOneField("Release", models.CASCADE, null=True, related_name="+")
    study = models.OneToOneField("Study", models.CASCADE, null=True, related_name="+")
    training = models.OneToOneField("Training", models.CASCADE, null=True, related_name="+")
    experiment = models.OneToOneField("Experiment", models.CASCADE, null=True, related_name="+")
    # The fields of one of the dataclasses below.
    data = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)


@dataclass(frozen=True)
class ReleaseInputs:
    summaries: list[int]
    ratings: list[int]
    # Articles that had no reference summary. A later import can add one, but never change one.
    without_reference: list[int]
    # The id of each study, with its name in the files.
    studies: list[tuple[int, str]]
    # What the dataset card says beyond the rows: the fields of `formats.huggingface.About`.
    about: dict[str, Any]


@dataclass(frozen=True)
class Draw:
    """How a study's items were sampled. The items themselves are the study's own rows."""

    # How many requests every system answered, and on how many articles.
    requests: int
    articles: int
    # The requests in each group. The empty name stands for those with no group.
    groups: dict[str, int]
    one_an_article: bool = False
    # Requests that came up and were passed over, because their summaries were identical.
    identical: int = 0
    # Systems that were not given the request, and whose one summary of an article stood for any request.
    uncontrolled: list[str] = field(default_factory=list)
    signatures: dict[str, str] = field(default_factory=dict)
    # For a model trained here, how many of the items are on articles that it was trained on.
    trained_on: dict[str, int] = field(default_factory=dict)
    # The id of the experiment whose outputs these are, the task, and how many systems had answered it.
    experiment: int | None = None
    task: str = ""
    contenders: int = 0
    # The researcher's own list, if nothing was drawn: each entry's article, control and value.
    listed: list[tuple[str, str, str]] = field(default_factory=list)
    # Whether the summaries' casing and spacing were made alike.
    normalised: bool = False
    # The rest is what the plan had and the study's rows do not, so that the plan can be recovered.
    wanted: int = 0
    long_source: int | None = None
    among: list[int] | None = None
    # If the practice round was turned off, the design as it is with that round.
    design_with_practice: dict[str, Any] | None = None
    # For each system, how many requests could not be drawn because it had refused or failed on them.
    unanswered: dict[str, int] = field(default_factory=dict)
    # Writers' summaries that answer the same requests as those that were picked.
    other_writers: int = 0


@dataclass(frozen=True)
class PilotInputs:
    # For each summary: its id, the filters' verdict, and the ids of the checks behind that verdict.
    verdicts: list[tuple[int, str, list[int]]]
    # For a pilot of release 0.1, how many of them had been checked again before they were recorded.
    checked_again: int = 0


@dataclass(frozen=True)
class TrainingInputs:
    """For a training on references. One on a release has that release as its record."""

    train: list[int]
    validation: list[int]


@dataclass(frozen=True)
class ExperimentInputs:
    """The articles that were drawn are in `Experiment.articles`, and uploaded requests are its first asks."""

    # Where the articles were drawn from, and how many were there. The empty split stands for all.
    split: str = ""
    population: int = 0
    # Articles that were kept out of the draw, because one of the models was trained on their text.
    left_out: list[int] = field(default_factory=list)
    uploaded: int = 0
    without_reference: list[int] = field(default_factory=list)
    # The accepted summaries of the articles, which give a topic control its requests and references.
    summaries: list[int] = field(default_factory=list)
    # The systems that are models trained here. Any other name is a hub name, whatever is trained later.
    trained: list[str] = field(default_factory=list)
    # Each topic model's id offset and artifact. None if one was still being fitted: the job then fills it in.
    topic_models: list[tuple[int, str]] | None = None
    # For each system that is a chat model, the fields of its `ChatSettings`.
    chat: dict[str, dict[str, Any]] = field(default_factory=dict)


Recorded = ReleaseInputs | Draw | PilotInputs | TrainingInputs | ExperimentInputs
