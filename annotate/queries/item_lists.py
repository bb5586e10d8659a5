"""Taking a study's items from the researcher's own list."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from annotate.designs.plan import ListedItem, StudyPlan
from annotate.errors import Refused
from annotate.formats.files import MAX_PROBLEMS
from annotate.models import Corpus
from annotate.models.inputs import Draw
from annotate.queries.offers import Lineup


def take_listed(
    corpus: Corpus,
    plan: StudyPlan,
    found: Sequence[Lineup],
    *,
    one_an_article: bool = False,
    prepare: Callable[[Lineup], Lineup | None],
) -> tuple[list[Lineup], Draw]:
    """The lineups of `plan.item_list`, in a random order. The other arguments are those of `draws.draw`.

    An entry that cannot be rated refuses the whole list, so that no listed item goes missing unnoticed.
    """
    ids = dict(corpus.articles.values_list("key", "pk"))
    by_article: dict[int, list[Lineup]] = defaultdict(list)
    for lineup in found:
        by_article[lineup.request.article_id].append(lineup)
    chosen: dict[tuple[int, str, str], Lineup] = {}
    on_article: Counter[int] = Counter()
    problems = []
    for entry in plan.item_list:
        try:
            if entry.article not in ids:
                raise Refused("this corpus has no article with that id")
            article = ids[entry.article]
            for lineup in _matching(entry, by_article[article]):
                if lineup.request.key in chosen:
                    continue
                if one_an_article and on_article[article]:
                    raise Refused("raters do not see the request, so list only one request on this article")
                if not (prepared := prepare(lineup)):
                    raise Refused("it has identical summaries, which this design cannot compare")
                chosen[lineup.request.key] = prepared
                on_article[article] += 1
        except Refused as problem:
            problems.append(f"“{entry}”: {problem}.")
    if problems:
        heading = f"Entries in your list that cannot be rated: {len(problems):,}."
        raise Refused("\n".join([heading, *problems[:MAX_PROBLEMS]]))
    lineups = [chosen[key] for key in sorted(chosen)]
    random.Random(plan.seed).shuffle(lineups)
    return lineups, Draw(
        requests=len(found),
        articles=len({lineup.request.article_id for lineup in found}),
        groups=dict(Counter(lineup.request.group for lineup in found)),
        one_an_article=one_an_article,
        listed=[(entry.article, entry.control, entry.value) for entry in plan.item_list],
    )


def _matching(entry: ListedItem, on_article: Sequence[Lineup]) -> list[Lineup]:
    if not on_article:
        raise Refused("the chosen systems do not all have a summary for it")
    matching = [
        lineup
        for lineup in on_article
        if entry.control in ("", lineup.request.control) and entry.value in ("", lineup.request.value)
    ]
    if not matching:
        raise Refused("the chosen systems do not all answer that request")
    return matching
