"""What an experiment would ask of its endpoints, worked out before its requests have been planned."""

from collections.abc import Iterator
from dataclasses import asdict

from annotate.actions.chat_calls import summarizer_for
from annotate.models import Article, Experiment
from annotate.models.chat import ChatSettings
from annotate.models.inputs import ExperimentInputs
from annotate.queries.chat import Quote
from annotate.queries.inputs import recorded
from ctrlsum.chat.client import Estimate
from ctrlsum.control import Request
from ctrlsum.control.request import NO_VALUE

# A larger experiment is estimated from this many of its articles, and of its uploaded requests.
SAMPLE = 200
# Names, topics and oracles' values are chosen by the job, so these stand in for them.
STAND_INS = {
    "entity": ["A name", "Another name"],
    "topic": ["A topic", "Another topic"],
    "length": list("01234"),
}


def at_endpoints(experiment: Experiment) -> dict[str, ChatSettings]:
    inputs = recorded(experiment, ExperimentInputs)
    chats = {name: ChatSettings(**data) for name, data in inputs.chat.items()} if inputs else {}
    return {name: settings for name, settings in chats.items() if settings.endpoint}


def quotes(experiment: Experiment) -> list[Quote]:
    """For each system at an endpoint that has no results yet."""
    finished = set(experiment.results.values_list("name", flat=True))
    asks = experiment.asks.select_related("article").defer("article__features").order_by("pk")
    known = [_request(ask.article.text, ask.control, ask.value, ask.other) for ask in asks[:SAMPLE]]
    parts = [(known, asks.count() / max(1, len(known)))]
    if not experiment.planned:
        parts.append((list(_to_plan(experiment)), max(1, len(experiment.articles) / SAMPLE)))
    found = []
    for name, settings in at_endpoints(experiment).items():
        if name not in finished:
            system = summarizer_for(settings, experiment.corpus.project_id)
            estimates = (_scaled(system.estimate(requests), factor) for requests, factor in parts)
            found.append(Quote(name, settings, sum(estimates, Estimate())))
    return found


def _to_plan(experiment: Experiment) -> Iterator[Request]:
    for text in Article.objects.filter(pk__in=experiment.articles[:SAMPLE]).values_list("text", flat=True):
        for task in experiment.tasks:
            for value in STAND_INS.get(task, [""]):
                yield _request(text, task.removeprefix("oracle "), value)


def _request(article: str, control: str, value: str, other: str = "") -> Request:
    if not value and control not in NO_VALUE:
        value = "2" if control == "length" else "A few words"
    return Request(article, control, value, other)


def _scaled(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(**{name: round(value * factor) for name, value in asdict(estimate).items()})
