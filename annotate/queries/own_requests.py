"""Which articles have the researcher's own requests, and what each is asked."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from annotate.designs.campaign_plan import MAX_SUMMARIES_PER_ARTICLE
from annotate.designs.own_requests import OwnRequests, in_tasks, least_asked
from annotate.errors import Refused
from annotate.formats.names import key, quoted
from annotate.formats.newts import Brief
from annotate.models import Corpus


def draw(
    corpus: Corpus,
    own: OwnRequests,
    *,
    articles: int | None,
    summaries_per_article: int | None,
    left_out: Collection[int],
    seed: int,
) -> list[tuple[int, tuple[Brief, ...]]]:
    """Each task's article and requests. An article with more requests than one task holds gets several."""
    if own.source == "none" and (summaries_per_article or 1) > 1:
        raise Refused(
            "With no request, a writer writes one summary of an article. For more, raise the number of "
            "writers for each article."
        )
    requests = _requests_by_article(corpus, own)
    ids = [pk for pk in sorted(requests) if pk not in left_out]
    if not ids:
        if not requests:
            raise Refused(_why_none(own))
        raise Refused(
            "Every article that qualifies is in a campaign. To use them again, do not leave out the articles "
            "of earlier campaigns."
        )
    if articles and articles < len(ids):
        ids = random.Random(seed).sample(ids, articles)
    asked: Counter[str] = Counter()
    tasks = []
    for pk in ids:
        if not summaries_per_article and len(requests[pk]) > MAX_SUMMARIES_PER_ARTICLE:
            raise Refused(
                f"The article “{corpus.articles.get(pk=pk).key}” has over {MAX_SUMMARIES_PER_ARTICLE} "
                "requests. Set the number of summaries for each article."
            )
        for texts in in_tasks(least_asked(requests[pk], summaries_per_article, asked)):
            tasks.append((pk, tuple(map(Brief.typed, texts))))
    return tasks


def _requests_by_article(corpus: Corpus, own: OwnRequests) -> Mapping[int, Sequence[str]]:
    if own.source == "listed":
        raise Refused("This campaign's requests were listed in a design file, so no more can be drawn.")
    if own.source == "column":
        column = _column_named(corpus, own.column)
        rows = corpus.articles.values_list("pk", "columns").iterator(2000)
        return {pk: columns[column] for pk, columns in rows if columns.get(column)}
    if own.suggested_only:
        return _suggested(corpus, own.aspects)
    ids = corpus.articles.values_list("pk", flat=True)
    return dict.fromkeys(ids, own.aspects if own.source == "aspects" else [""])


def _column_named(corpus: Corpus, name: str) -> str:
    for column in corpus.columns:
        if key(column) == key(name):
            return column
    if corpus.columns:
        raise Refused(f"The articles have no column '{name}' with text. They have: {quoted(corpus.columns)}.")
    raise Refused(f"The articles have no column '{name}' with text. Import a file that has it.")


def _suggested(corpus: Corpus, phrases: Sequence[str]) -> dict[int, list[str]]:
    aspects = {aspect.phrase.casefold(): aspect for aspect in corpus.aspects.all()}
    found = defaultdict(list)
    for phrase in phrases:
        if not (aspect := aspects.get(phrase.casefold())):
            raise Refused(
                f"The corpus has no aspect “{phrase}”. Add it under Topics, to get its suggestions."
            )
        if aspect.bar is None or aspect.matches.count() < corpus.articles.count():
            raise Refused(
                f"Not every article has been matched with “{phrase}” yet. See its page under Topics."
            )
        for article in aspect.matches.filter(score__gte=aspect.bar).values_list("article", flat=True):
            found[article].append(phrase)
    return found


def _why_none(own: OwnRequests) -> str:
    if own.suggested_only:
        return "No article is suggested for any of these aspects. Lower their bars under Topics."
    if own.source == "column":
        return f"No article has a request in the column '{own.column}'."
    return "The corpus has no articles yet."
