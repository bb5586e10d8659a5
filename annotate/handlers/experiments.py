"""Experiments, and the playground.

Models are imported late, so that the light install can run the baselines and chat models.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from annotate.actions import experiment_results
from annotate.actions.chat_calls import summarizer_for
from annotate.actions.imports import batches
from annotate.actions.inputs import record, topic_models
from annotate.actions.outputs import generated_system
from annotate.errors import Refused
from annotate.handlers.asks import store_asks
from annotate.models import Ask, Experiment, Output, Result
from annotate.models.chat import ChatSettings
from annotate.models.inputs import ExperimentInputs
from annotate.queries.chat import settings_named
from annotate.queries.inputs import recorded
from annotate.queries.modelling import MAX_PLAYERS, TASKS, loadable
from ctrlsum import systems
from ctrlsum.chat import ChatError
from ctrlsum.chat.local import Local
from ctrlsum.control import Request, oracle_value
from ctrlsum.installation import advice, has_models
from ctrlsum.metrics import ScoredOutput, Scorer
from ctrlsum.registry import PluginError
from ctrlsum.systems.chatting import ChatSummarizer
from ctrlsum.systems.names import made_fast
from ctrlsum.text import is_english
from modelsvc import artifacts
from modelsvc.faults import disk_is_full, explain
from modelsvc.models import Artifact
from modelsvc.runner import JobError, Run, Superseded

if TYPE_CHECKING:
    from annotate.handlers.topics import CorpusTopics

logger = logging.getLogger(__name__)

BATCH = 16
warm = lru_cache(MAX_PLAYERS)(systems.load)
warm_local = lru_cache(MAX_PLAYERS)(lambda model: Local())


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise JobError(f"Cannot use “{name}”. {explain(error)}") from error
    except ChatError as error:
        raise JobError(f"“{name}” has stopped. {error}") from None
    except (OSError, ValueError, PluginError, Refused) as error:
        if disk_is_full(error):
            raise
        raise JobError(f"Cannot use “{name}”: {str(error).partition(chr(10))[0]}") from error


def play(run: Run, project_id: int, name: str, faithfulness: bool = False, **request: str) -> None:
    system: systems.System
    with loading(name):
        if chat := settings_named(project_id, name):
            system = summarizer_for(chat, project_id, local=warm_local(chat.model))
            system.client.check_in = lambda: run.progress(0, 1)
        else:
            system = warm(made_fast(loadable(project_id, name)))
        signature = systems.full_signature(system, request["control"])
    start = time.perf_counter()
    with loading(name):  # Some systems load a model only when a request needs it.
        (output,) = system.summarize([Request(**request)])
    result = asdict(output) | {"signature": signature, "seconds": time.perf_counter() - start}
    if isinstance(system, ChatSummarizer):
        result["tokens"] = system.client.budget.tokens
    # An answer to a question is no sentence, so it cannot be entailed.
    if faithfulness and request["control"] != "question":
        result |= _doubts(request["article"], output.text)
    run.end(result)


def _doubts(article: str, summary: str) -> dict[str, Any]:
    """The sentences that the article may not support, each with the passage that comes closest."""
    if not is_english(article):
        return {"unchecked": "The sentences were not checked, because the model reads only English."}
    if not has_models():
        return {"unchecked": f"The sentences were not checked. {advice('models')}"}
    from ctrlsum.neural.entailment import shared_entailment

    try:
        found = shared_entailment().sentences(article, summary)
    except OSError:
        return {"unchecked": "The sentences were not checked, because the model could not be downloaded."}
    doubts = [
        {"start": each.span.start, "end": each.span.end, "passage": each.passage(article)}
        for each in found
        if not each.is_supported
    ]
    return {"doubts": doubts, "checked": bool(found)}


def run_experiment(run: Run, experiment_id: int) -> None:
    """Outputs are stored batch by batch, so a second attempt does only what is left.

    A system that fails does not stop the others. The job fails at its end, so that it can be tried again.
    """
    experiment = Experiment.objects.get(pk=experiment_id)
    if not experiment.planned:
        store_asks(run, experiment)
    if not experiment.asks.exists():
        raise JobError("These articles give no request. An entity control needs articles with names.")
    inputs = _inputs(run, experiment)
    errors: list[Exception] = []
    for turn, name in enumerate(experiment.systems):
        if experiment.results.filter(name=name).exists():
            continue
        try:
            _run_system(run, experiment, inputs, name, turn)
        except Superseded:
            raise
        except (JobError, PluginError) as error:
            errors.append(JobError(str(error)))
            _note_failure(run, experiment, name, str(error))
        except Exception as error:
            logger.exception("%s failed in experiment %s.", name, experiment_id)
            errors.append(error)
            _note_failure(run, experiment, name, explain(error))
    for each in errors:
        if not isinstance(each, JobError):
            # The fault may be temporary, so raising it queues the job again.
            raise each
    if errors:
        raise JobError(" ".join(dict.fromkeys(map(str, errors))))


def _note_failure(run: Run, experiment: Experiment, name: str, reason: str) -> None:
    with run.step():
        experiment_results.note_failure(experiment, name, reason)


def _inputs(run: Run, experiment: Experiment) -> ExperimentInputs:
    """Return the experiment's inputs. Its topic models are fixed here, so all systems are scored alike."""
    inputs = recorded(experiment, ExperimentInputs)
    if inputs is None:  # Release 0.1 queued it.
        names = experiment.corpus.project.trainings.values_list("name", flat=True)
        return ExperimentInputs(trained=list(names), topic_models=topic_models(experiment.corpus))
    if inputs.topic_models is None:
        inputs = replace(inputs, topic_models=topic_models(experiment.corpus))
        with run.step():
            record(experiment, inputs)
    return inputs


def _topics(inputs: ExperimentInputs) -> "CorpusTopics | None":
    if not inputs.topic_models:
        return None
    from annotate.handlers.topics import CorpusTopics
    from ctrlsum.topics.lda import TopicModel

    models = {
        offset: TopicModel.load(artifacts.folder(Artifact.objects.get(pk=artifact)))
        for offset, artifact in inputs.topic_models
    }
    return CorpusTopics(models)


def _task_name(control: str, oracle: bool) -> str:
    return f"oracle {control}" if oracle else control


def _loaded(experiment: Experiment, inputs: ExperimentInputs, name: str) -> systems.System:
    project_id = experiment.corpus.project_id
    if name in inputs.chat:
        allowance = getattr(experiment, "allowance", None)
        return summarizer_for(ChatSettings(**inputs.chat[name]), project_id, allowance)
    trained_here = name.partition(",")[0].strip() in inputs.trained
    return systems.load(loadable(project_id, name) if trained_here else name)


def _run_system(run: Run, experiment: Experiment, inputs: ExperimentInputs, name: str, turn: int) -> None:
    is_remote = inputs.chat.get(name, {}).get("endpoint")
    run.log(f"Asking {name}." if is_remote else f"Loading {name}. The first run downloads it.")
    ask_ids = list(experiment.asks.order_by("article", "pk").values_list("pk", flat=True))
    stored_systems = {}
    with loading(name):
        system = _loaded(experiment, inputs, name)
        for control, oracle in experiment.asks.values_list("control", "oracle").distinct():
            task = _task_name(control, oracle)
            signature = systems.full_signature(system, control, oracle=oracle)
            with run.step():
                stored_systems[task] = generated_system(
                    experiment.corpus, f"{name} ({TASKS[task].lower()})", signature
                )
    cases = defaultdict(list)
    size = max(BATCH, 4 * system.client.backend.parallel) if isinstance(system, ChatSummarizer) else BATCH
    for index, batch in enumerate(batches(ask_ids, size)):
        report = partial(
            run.progress, turn * len(ask_ids) + index * size, len(experiment.systems) * len(ask_ids)
        )
        report()
        if isinstance(system, ChatSummarizer):
            system.client.check_in = report
        planned = []
        for ask in Ask.objects.filter(pk__in=batch).select_related("article").defer("article__features"):
            task, text = _task_name(ask.control, ask.oracle), ask.article.text
            value = ask.value
            if ask.oracle:
                value = oracle_value(ask.control, text, ask.references[0], system.buckets)
            if value or not ask.oracle:
                key = {
                    "system": stored_systems[task],
                    "article": ask.article,
                    "control": ask.control,
                    "value": value,
                }
                planned.append((task, ask, Request(text, ask.control, value, ask.other), key))
        missing = [
            (ask, request, key)
            for _, ask, request, key in planned
            if not Output.objects.filter(**key).exists()
        ]
        with loading(name):
            outputs = system.summarize([request for _, request, _ in missing])
        with run.step():
            for (ask, _, key), output in zip(missing, outputs, strict=True):
                experiment_results.store_output(key, {"group": ask.group} | asdict(output))
        for task, ask, request, key in planned:
            stored = Output.objects.get(**key)
            cases[task].append(
                ScoredOutput(
                    request,
                    stored.text,
                    ask.references,
                    system.buckets,
                    ask.other_references,
                    ask.topics,
                    stored.failure,
                )
            )
    del system
    run.log(f"Scoring {name}.")
    with loading("the metrics’ models"):
        scorer = Scorer(
            experiment.seed,
            bertscore=experiment.bertscore,
            faithfulness=experiment.faithfulness,
            topics=_topics(inputs) if "topic" in cases else None,
        )
    results = [
        Result(
            experiment=experiment,
            system=stored_systems[task],
            name=name,
            task=task,
            figures={metric: asdict(figure) for metric, figure in scorer(scored).items()},
            signature=scorer.signature,
            references=sum(len(case.references) for case in scored),
        )
        for task, scored in cases.items()
    ]
    with run.step():
        experiment_results.store_results(experiment, name, results)
