"""An experiment's tables, with captions that say what was run. This loads matplotlib."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotate.models import Experiment, Output, Result
from annotate.models.inputs import ExperimentInputs
from annotate.queries import leakage
from annotate.queries.curves import figures_of
from annotate.queries.inputs import recorded
from annotate.queries.modelling import TASKS, results_by_task
from ctrlsum.metrics.report import Figure
from ctrlsum.metrics.tables import figures_table
from ctrlsum.stats.tables import Table
from ctrlsum.stats.wording import count, listed

SEEN = " (tested on its training split)"


@dataclass(frozen=True)
class TaskReport:
    """The results of one task."""

    # By the name of each row.
    figures: dict[str, dict[str, Figure]]
    table: Table
    # What makes the comparison unfair, and which outputs have notes. The caption has these too.
    warnings: list[str]


def report(experiment: Experiment, task: str, results: Sequence[Result]) -> TaskReport:
    inputs = recorded(experiment, ExperimentInputs)
    control = task.removeprefix("oracle ")
    asked = list(
        experiment.asks.filter(control=control, oracle=control != task).values_list("article", flat=True)
    )
    # An experiment with a record was kept from training articles when it was asked for.
    seen = {} if inputs else _seen(experiment, results, set(asked))
    figures = {name + SEEN if name in seen else name: each for name, each in figures_of(results).items()}
    warnings = [
        f"The training split of {name} holds {number:,} of these articles, so its scores are no fair test."
        for name, number in seen.items()
    ]
    if task == "topic" and len({result.references for result in results} - {None}) > 1:
        warnings.append("A writer was erased during this run, so later systems had fewer references.")
    if failing := [result.name for result in results if "unanswered" in result.figures]:
        warnings.append(
            f"{listed(failing)} gave no summary for some requests. Those are left out of its other figures, "
            "which may flatter it."
        )
    warnings += _noted(experiment, task, results)
    sentences = [f"{count(len(asked), 'request')} on {count(len(set(asked)), 'article')}."]
    sentences += describe_sample(experiment, task, inputs)
    done = {result.name for result in results}
    if missing := [
        name for name in dict.fromkeys([*experiment.systems, *experiment.failures]) if name not in done
    ]:
        sentences.append(f"There is no result for {'; '.join(missing)}.")
    table = figures_table(figures, TASKS[task])
    return TaskReport(
        figures, replace(table, caption=" ".join([table.caption, *sentences, *warnings])), warnings
    )


def captioned(experiment: Experiment) -> list[Result]:
    """Its results for the API, each with the `caption` of the table that it is in."""
    results = []
    for task, rows in results_by_task(experiment).items():
        caption = report(experiment, task, rows).table.caption
        for row in rows:
            row.caption = caption  # type: ignore[attr-defined]
        results += rows
    return sorted(results, key=lambda result: result.pk)


def describe_sample(experiment: Experiment, task: str, inputs: ExperimentInputs | None) -> list[str]:
    """Sentences on where an experiment's articles came from."""
    sentences = []
    if release := experiment.release:
        sentences.append(f"They are from the test split of release {release.version}.")
        if inputs and experiment.size < inputs.population - len(inputs.left_out):
            sentences.append(f"The articles were drawn at random (seed {experiment.seed}).")
    if inputs is None:
        return sentences
    if task not in experiment.tasks:
        return ["The requests were uploaded."]
    if not release:
        where = f"the {inputs.split} split" if inputs.split else "the corpus"
        if len(experiment.articles) < inputs.population:
            sentences.append(
                f"The experiment drew {len(experiment.articles):,} at random (seed {experiment.seed}) "
                f"from the {inputs.population:,} eligible articles of {where}."
            )
        else:
            sentences.append(f"The experiment took every eligible article of {where}.")
    if inputs.left_out:
        sentences.append("Articles that one of the models was trained on were left out.")
    if inputs.uploaded:
        first = experiment.asks.order_by("pk").values_list("control", flat=True)[: inputs.uploaded]
        if uploaded := list(first).count(task):
            sentences.append(f"Of the requests, {uploaded:,} came from an uploaded file.")
    return sentences


def _noted(experiment: Experiment, task: str, results: Sequence[Result]) -> list[str]:
    """For each system that could not do everything as asked, how often, and its commonest note."""
    control = task.removeprefix("oracle ")
    is_oracle = control != task
    asks = experiment.asks.filter(control=control, oracle=is_oracle)
    # A system's outputs may come from several experiments. An oracle's value is not known beforehand.
    asked = set(asks.values_list("article", "value"))
    sentences = []
    for result in results:
        outputs = Output.objects.filter(system=result.system_id, article__in=asks.values("article"))
        rows = outputs.exclude(note="").order_by("pk").values_list("article", "value", "note")
        notes = Counter(note for article, value, note in rows if is_oracle or (article, value) in asked)
        if notes:
            ((commonest, _),) = notes.most_common(1)
            noted = count(notes.total(), "output")
            sentences.append(f"{result.name} gave {noted} a note, such as “{commonest}”")
    return sentences


def _seen(experiment: Experiment, results: Sequence[Result], articles: set[int]) -> dict[str, int]:
    """For each model that may have been trained on some of these articles, on how many."""
    corpus = experiment.corpus
    trainings = leakage.trainings_named(corpus.project_id, [result.name for result in results])
    # A grid's own models were trained on the same release, whose test split is what it uses.
    overlaps = {
        name: len(articles & leakage.trained_on(training, corpus))
        for name, training in trainings.items()
        if not experiment.release_id or training.corpus_id != corpus.pk
    }
    return {name: number for name, number in overlaps.items() if number}
