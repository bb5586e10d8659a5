"""Which articles qualify for a writing task."""

from collections.abc import Collection, Mapping

PAPER_TOPIC_COUNT = 250


def pick_pair(
    shares: Mapping[int, float], kept: Collection[int], each: float = 0.1, together: float = 0.3
) -> tuple[int, int] | None:
    """The two strongest kept topics, stronger first, if each share reaches `each` and the sum `together`."""
    best = sorted((topic for topic in shares if topic in kept), key=lambda topic: (-shares[topic], topic))[:2]
    if len(best) == 2 and shares[best[1]] >= each and shares[best[0]] + shares[best[1]] >= together:
        return best[0], best[1]
    return None


def default_topic_count(articles: int) -> int:
    """The paper's 250 topics from 10,000 articles up; 7 for 24 articles and 29 for 280."""
    return max(2, min(PAPER_TOPIC_COUNT, round(PAPER_TOPIC_COUNT * (articles / 10_000) ** 0.6)))
