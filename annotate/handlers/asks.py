"""The requests that an experiment makes of every system."""

import random
from collections.abc import Iterable, Iterator
from functools import cache

from annotate.formats.datasets import Record
from annotate.models import Article, Ask, Experiment
from annotate.queries.datasets import frozen, summary_records
from annotate.queries.summaries import accepted
from ctrlsum.control import choose_entities
from ctrlsum.neural.ner import Recognizer
from modelsvc.runner import JobError, Run


def plan_asks(run: Run, experiment: Experiment) -> Iterator[Ask]:
    if release := experiment.release:
        if not release.artifact:
            raise JobError("Its release has been withdrawn.")
        written: dict[str, list[Record]] = {}
        for row in frozen(release, "summaries"):
            if row["split"] == "test":
                written.setdefault(row["article_id"], []).append(row | {"article": ""})
        for key in random.Random(experiment.seed).sample(sorted(written), len(written))[: experiment.size]:
            yield from _topics(
                experiment, experiment.corpus.articles.only("pk").get(key=key).pk, written[key]
            )
    recognizer = cache(Recognizer)
    for done, pk in enumerate(experiment.articles):
        run.progress(done, len(experiment.articles))
        article = Article.objects.defer("features").get(pk=pk)
        for task in experiment.tasks:
            wanted = [("", "", [article.reference] if article.reference else [])]
            if task == "entity":
                names = [each.text for each in recognizer().entities(article.text) if each.kind != "MISC"]
                chosen = choose_entities(article.text, names, experiment.seed)
                wanted = [(name, group, []) for group, name in chosen.items()]
            elif task == "length":
                wanted = [(bucket, "", []) for bucket in "01234"]
            elif task == "topic":
                summaries = accepted(experiment.corpus).filter(submission__task__article=pk)
                yield from _topics(experiment, pk, summary_records(summaries))
                continue
            for value, group, texts in wanted:
                control = task.removeprefix("oracle ")
                fields = {"control": control, "value": value, "group": group, "oracle": control != task}
                yield Ask(experiment=experiment, article_id=pk, references=texts, **fields)


def _topics(experiment: Experiment, article_id: int, rows: Iterable[Record]) -> Iterable[Ask]:
    """One for each topic of an article, with all that was written for it."""
    asks: dict[str, Ask] = {}
    for row in rows:
        new = Ask(experiment=experiment, article_id=article_id, control="topic", value=row["topic_phrases"])
        new.other, new.topics = row["other_topic_phrases"], [row["topic_id"], row["other_topic_id"]]
        asks.setdefault(new.value, new).references.append(row["summary"])
    for ask in asks.values():
        ask.other_references = asks[ask.other].references if ask.other in asks else []
    return asks.values()
