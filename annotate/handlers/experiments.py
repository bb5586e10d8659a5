"""Experiments, and the playground."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache

from annotate.actions.imports import batches
from annotate.actions.outputs import generated_system
from annotate.handlers.asks import plan_asks
from annotate.handlers.topics import CorpusTopics
from annotate.models import Ask, Experiment, Output
from annotate.queries.modelling import MAX_PLAYERS, TASKS, loadable
from ctrlsum import systems
from ctrlsum.control import Request, oracle_value
from ctrlsum.metrics import report
from modelsvc.runner import JobError, Run

BATCH = 16
warm = lru_cache(MAX_PLAYERS)(systems.load)


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise JobError(f"Cannot use “{name}”: {str(error).partition(chr(10))[0]}") from error


def play(run: Run, project_id: int, name: str, **request: str) -> None:
    with loading(name):
        system = warm(loadable(project_id, name))
        signature = systems.full_signature(system, request["control"])
    start = time.perf_counter()
    (output,) = system.summarize([Request(**request)])
    run.end(asdict(output) | {"signature": signature, "seconds": time.perf_counter() - start})


def run_experiment(run: Run, experiment_id: int) -> None:
    """Outputs are stored batch by batch, so a second attempt does only what is left."""
    experiment = Experiment.objects.get(pk=experiment_id)
    if not experiment.planned:
        asks = list(plan_asks(run, experiment))
        with run.step():
            Ask.objects.bulk_create(asks, 500)
            Experiment.objects.filter(pk=experiment_id).update(planned=True)
    if not experiment.asks.exists():
        raise JobError("These articles give no request. An entity control needs articles with names.")
    for turn, name in enumerate(experiment.systems):
        if not experiment.results.filter(name=name).exists():
            _run_system(run, experiment, name, turn)


def _run_system(run: Run, experiment: Experiment, name: str, turn: int) -> None:
    run.log(f"Loading {name}. The first run downloads it.")
    ids = list(experiment.asks.order_by("article", "pk").values_list("pk", flat=True))
    rows = {}
    with loading(name):
        system = systems.load(loadable(experiment.corpus.project_id, name))
        for control, oracle in experiment.asks.values_list("control", "oracle").distinct():
            task, signature = (
                "oracle " * oracle + control,
                systems.full_signature(system, control, oracle=oracle),
            )
            with run.step():
                rows[task] = generated_system(experiment.corpus, f"{name} ({TASKS[task].lower()})", signature)
    cases = defaultdict(list)
    for index, batch in enumerate(batches(ids, BATCH)):
        run.progress(turn * len(ids) + index * BATCH, len(experiment.systems) * len(ids))
        todo = []
        for ask in Ask.objects.filter(pk__in=batch).select_related("article").defer("article__features"):
            task, text = "oracle " * ask.oracle + ask.control, ask.article.text
            value = (
                oracle_value(ask.control, text, ask.references[0], system.buckets)
                if ask.oracle
                else ask.value
            )
            if value or not ask.oracle:
                key = {"system": rows[task], "article": ask.article, "control": ask.control, "value": value}
                todo.append((task, ask, Request(text, ask.control, value, ask.other), key))
        missing = [each for each in todo if not Output.objects.filter(**each[3]).exists()]
        outputs = system.summarize([request for _, _, request, _ in missing])
        with run.step():
            for (_, ask, _, key), output in zip(missing, outputs, strict=True):
                Output.objects.get_or_create(**key, defaults={"group": ask.group} | asdict(output))
        for task, ask, request, key in todo:
            cases[task].append(
                report.Case(
                    request,
                    Output.objects.get(**key).text,
                    ask.references,
                    system.buckets,
                    ask.other_references,
                    ask.topics,
                )
            )
    del system
    run.log(f"Scoring {name}.")
    with loading("BERTScore"):
        scorer = report.Scorer(
            experiment.seed,
            bertscore=experiment.bertscore,
            topics=CorpusTopics.of(experiment.corpus) if "topic" in cases else None,
        )
    figures = {
        task: {metric: asdict(f) for metric, f in scorer(each).items()} for task, each in cases.items()
    }
    with run.step():
        for task, found in figures.items():
            experiment.results.create(
                system=rows[task], name=name, task=task, figures=found, signature=scorer.signature
            )
