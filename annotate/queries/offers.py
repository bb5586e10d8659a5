"""Everything in a corpus that a study can compare, and how it lines up into items."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from django.db.models import QuerySet

from annotate.models import Article, Corpus, Summary
from annotate.queries.renamed import systems_by_name
from annotate.queries.summaries import accepted
from ctrlsum.text import sentences

WRITERS, OTHER_TOPIC, REFERENCE, LEAD = "Writers", "Writers (other topic)", "Reference", "Lead-3"
BUILT_IN = (WRITERS, OTHER_TOPIC, REFERENCE, LEAD)
# These are made from the article, and only for the items that are sampled.
DERIVED: dict[str, Callable[[Article], str]] = {
    REFERENCE: lambda article: article.reference,
    LEAD: lambda article: " ".join(sentences(article.text)[:3]),
}


@dataclass(frozen=True)
class Offer:
    """One system's answer to a request. `text` is None until it is derived."""

    article_id: int
    control: str = "none"
    value: str = ""
    group: str = ""
    text: str | None = None
    summary_id: int | None = None
    author_id: int | None = None

    @property
    def key(self) -> tuple[int, str, str]:
        """The request that it answers."""
        return self.article_id, self.control, self.value


@dataclass(frozen=True)
class Lineup:
    """A request, with each system's answer."""

    request: Offer
    offers: Mapping[str, Offer]


def system_names(corpus: Corpus) -> list[str]:
    names = list(corpus.systems.exclude(outputs=None).order_by("pk").values_list("name", flat=True))
    names += [WRITERS] if accepted(corpus).exists() else []
    names += (
        [OTHER_TOPIC] if accepted(corpus).filter(submission__task__topics__1__isnull=False).exists() else []
    )
    names += [REFERENCE] if corpus.articles.exclude(reference="").exists() else []
    return list(dict.fromkeys([*names, LEAD]))


def written(summaries: QuerySet[Summary], seed: int, *, other_topic: bool = False) -> Iterator[Offer]:
    """Collected summaries as answers to their topic or, as a foil, to their task's other topic.

    Submissions come in a random order, so that chance picks among several writers of one task.
    """
    rows = summaries.select_related("submission__task", "submission__lease__enrolment")
    for summary in sorted(rows, key=lambda each: random.Random(f"{seed}:{each.submission_id}").random()):
        task, lease = summary.submission.task, summary.submission.lease
        author = lease.enrolment.participant_id if lease else None
        if brief := task.other_brief(summary.which) if other_topic else summary.brief:
            yield Offer(task.article_id, task.control, brief.phrases, "", summary.text, summary.pk, author)


def written_by_others(corpus: Corpus, chosen: Sequence[Lineup]) -> int:
    """How many more writers' summaries answer the same requests as those in these lineups."""
    taken = {offer.key for each in chosen if (offer := each.offers.get(WRITERS)) and offer.summary_id}
    if not taken:
        return 0
    return sum(offer.key in taken for offer in written(accepted(corpus), 0)) - len(taken)


def lineups(corpus: Corpus, systems: Sequence[str], seed: int) -> list[Lineup]:
    """The requests that every system answers. An uncontrolled summary answers any request on its article."""
    answers = {name: {offer.key: offer for offer in _offers(corpus, name, seed)} for name in systems}
    _line_up_typed_requests(answers)
    requests: dict[tuple[int, str, str], Offer] = {}
    for key, offer in chain.from_iterable(offers.items() for offers in answers.values()):
        if key not in requests or offer.group:
            requests[key] = offer
    # A system's uncontrolled summary does not stand in for a request that it was given, and failed on.
    failed = {key for keys in unanswered(corpus, systems).values() for key in keys}
    found = []
    for key, request in sorted(requests.items()):
        offers = {
            name: answer
            for name in systems
            if (answer := answers[name].get(key) or answers[name].get((key[0], "none", "")))
        }
        if len(offers) == len(systems) and key not in failed:
            found.append(Lineup(request, offers))
    return found


def _line_up_typed_requests(answers: dict[str, dict[tuple[int, str, str], Offer]]) -> None:
    """Experiments give a system the writers' query or entity as a topic. It is the same request."""
    written_for = {key for name in (WRITERS, OTHER_TOPIC) for key in answers.get(name, ())}
    for article_id, control, value in written_for:
        if control not in ("question", "entity") or (article_id, "topic", value) in written_for:
            continue
        for offers in answers.values():
            if as_topic := offers.pop((article_id, "topic", value), None):
                offers.setdefault((article_id, control, value), replace(as_topic, control=control))


def unanswered(corpus: Corpus, systems: Sequence[str]) -> dict[str, list[tuple[int, str, str]]]:
    """For each of these systems that has refused or failed on some requests, those requests."""
    known = systems_by_name(corpus)
    failed = {
        name: list(known[name].outputs.exclude(failure="").values_list("article", "control", "value"))
        for name in systems
        if name in known
    }
    return {name: keys for name, keys in failed.items() if keys}


def shuffled(found: Iterable[Lineup], seed: int) -> list[Lineup]:
    """In a random order that takes from each group in turn, so that any first few are balanced."""
    groups = defaultdict(list)
    for lineup in found:
        groups[lineup.request.group].append(lineup)
    for group in groups.values():
        random.Random(seed).shuffle(group)
    return [lineup for turn in zip_longest(*groups.values()) for lineup in turn if lineup]


def one_an_article(found: Sequence[Lineup]) -> list[Lineup]:
    """From `shuffled` lineups, the first of each article."""
    first: dict[int, Lineup] = {}
    for lineup in found:
        first.setdefault(lineup.request.article_id, lineup)
    return list(first.values())


def with_texts(lineup: Lineup) -> Lineup:
    if all(offer.text is not None for offer in lineup.offers.values()):
        return lineup
    article = Article.objects.get(pk=lineup.request.article_id)
    offers = dict(lineup.offers)
    for name, offer in lineup.offers.items():
        if offer.text is None:
            offers[name] = replace(offer, text=DERIVED[name](article))
    return Lineup(lineup.request, offers)


def _offers(corpus: Corpus, name: str, seed: int) -> Iterable[Offer]:
    if system := systems_by_name(corpus).get(name):
        answered = system.outputs.filter(failure="")
        return (Offer(*row) for row in answered.values_list("article", "control", "value", "group", "text"))
    if name in (WRITERS, OTHER_TOPIC):
        return written(accepted(corpus), seed, other_topic=name == OTHER_TOPIC)
    articles = corpus.articles.exclude(reference="") if name == REFERENCE else corpus.articles
    return map(Offer, articles.values_list("pk", flat=True))
