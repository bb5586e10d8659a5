"""The requests that an experiment makes of every system."""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from annotate.actions import experiment_results
from annotate.formats.datasets import Record, is_pair_of_topics
from annotate.models import Article, Ask, Experiment, Participant, Release, Summary
from annotate.models.inputs import ExperimentInputs
from annotate.queries.datasets import frozen_summaries, summary_records
from annotate.queries.inputs import recorded
from annotate.queries.summaries import accepted
from ctrlsum.control import choose_entities
from modelsvc.runner import JobError, Run


def store_asks(run: Run, experiment: Experiment) -> None:
    """Plan and store the asks. If a writer was erased meanwhile, plan again, so that none quotes them."""
    people = Participant.objects.filter(project=experiment.corpus.project_id).values_list("pk", flat=True)
    while True:
        before = set(people.all())
        asks = list(plan_asks(run, experiment))
        with run.step():
            if before <= set(people.all()):
                experiment_results.store_asks(experiment, asks)
                return


def plan_asks(run: Run, experiment: Experiment) -> Iterator[Ask]:
    inputs = recorded(experiment, ExperimentInputs) or _as_things_stand(experiment)
    if experiment.release:
        yield from _from_release(experiment, experiment.release, inputs)
    recognizer = cache(_recognizer)
    summaries, without_reference = set(inputs.summaries), set(inputs.without_reference)
    for done, pk in enumerate(experiment.articles):
        run.progress(done, len(experiment.articles))
        article = Article.objects.defer("features").get(pk=pk)
        references = []
        if article.reference and pk not in without_reference:
            references = [article.reference, *article.more_references]
        for task in experiment.tasks:
            wanted = [("", "", references)]
            if task == "entity":
                names = [each.text for each in recognizer().entities(article.text) if each.kind != "MISC"]
                chosen = choose_entities(article.text, names, experiment.seed)
                wanted = [(name, group, []) for group, name in chosen.items()]
            elif task == "length":
                wanted = [(bucket, "", []) for bucket in "01234"]
            elif task == "topic":
                written = Summary.objects.filter(submission__task__article=pk).exclude(
                    submission__task__control="none"
                )
                ids = summaries.intersection(written.values_list("pk", flat=True))
                yield from _topics(experiment, pk, summary_records(written.filter(pk__in=ids)))
                continue
            for value, group, texts in wanted:
                control = task.removeprefix("oracle ")
                fields = {"control": control, "value": value, "group": group, "oracle": control != task}
                yield Ask(experiment=experiment, article_id=pk, references=texts, **fields)


def _recognizer() -> Any:
    from ctrlsum.neural.ner import Recognizer  # Only the entity control needs torch.

    return Recognizer()


def _as_things_stand(experiment: Experiment) -> ExperimentInputs:
    """For an experiment that release 0.1 queued, which recorded only its articles."""
    return ExperimentInputs(summaries=list(accepted(experiment.corpus).values_list("pk", flat=True)))


def _from_release(experiment: Experiment, release: Release, inputs: ExperimentInputs) -> Iterator[Ask]:
    if not release.artifact:
        raise JobError("Its release has been withdrawn.")
    ids = dict(experiment.corpus.articles.filter(split="test").values_list("key", "pk"))
    left_out = set(inputs.left_out)
    written: dict[str, list[Record]] = {}
    for row in frozen_summaries(release):
        if row["split"] == "test" and ids[row["article_id"]] not in left_out:
            written.setdefault(row["article_id"], []).append(row | {"article": ""})
    if not written:
        raise JobError("No test article is left: a model was trained on them, or their writers were erased.")
    for key in random.Random(experiment.seed).sample(sorted(written), len(written))[: experiment.size]:
        yield from _topics(experiment, ids[key], written[key])


def _topics(experiment: Experiment, article_id: int, rows: Iterable[Record]) -> Iterable[Ask]:
    """Make one ask for each topic or typed request of an article, with its summaries as the references."""
    asks: dict[str, Ask] = {}
    for row in rows:
        control = "topic" if row["topic_phrases"] else "none"
        new = Ask(experiment=experiment, article_id=article_id, control=control, value=row["topic_phrases"])
        new.other = row["other_topic_phrases"]
        if is_pair_of_topics(row):
            new.topics = [row["topic_id"], row["other_topic_id"]]
        asks.setdefault(new.value, new).references.append(row["summary"])
    for ask in asks.values():
        ask.other_references = asks[ask.other].references if ask.other and ask.other in asks else []
    return asks.values()
