"""Sampling a study's items from the requests that its systems have answered."""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

from annotate.models.inputs import Draw
from annotate.queries.offers import Lineup, shuffled


def draw(
    found: Sequence[Lineup],
    wanted: int,
    seed: int,
    *,
    one_an_article: bool = False,
    prepare: Callable[[Lineup], Lineup | None] = lambda lineup: lineup,
) -> tuple[list[Lineup], Draw]:
    """Up to `wanted` lineups, taken from each group in turn, with the record of how they were drawn.

    `prepare` fills in a lineup's texts, or returns None if they are identical and cannot be compared.
    A group keeps its turn until it has given a usable lineup, so only running out leaves it behind.
    """
    groups: dict[str, deque[Lineup]] = defaultdict(deque)
    for lineup in shuffled(found, seed):
        groups[lineup.request.group].append(lineup)
    order = list(groups.values())
    if wanted < len(found) and wanted % len(order):
        # The last round will not reach every group, so chance decides which ones it reaches.
        random.Random(seed).shuffle(order)

    turns = deque(order)
    chosen: list[Lineup] = []
    articles: set[int] = set()
    identical = 0
    while turns and len(chosen) < wanted:
        if not turns[0]:
            turns.popleft()
            continue
        lineup = turns[0].popleft()
        if one_an_article and lineup.request.article_id in articles:
            continue
        prepared = prepare(lineup)
        if prepared is None:
            identical += 1
            continue
        chosen.append(prepared)
        articles.add(lineup.request.article_id)
        turns.rotate(-1)

    random.Random(seed).shuffle(chosen)
    return chosen, Draw(
        requests=len(found),
        articles=len({lineup.request.article_id for lineup in found}),
        groups=dict(Counter(lineup.request.group for lineup in found)),
        one_an_article=one_an_article,
        identical=identical,
    )
