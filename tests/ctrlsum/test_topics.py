from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.topics import default_topic_count, pick_pair, suggest_phrases, suggest_sentence
from tests.ctrlsum.stories import ARTICLE


def test_a_pair_needs_both_thresholds_and_kept_topics():
    shares = {1: 0.5, 2: 0.12, 3: 0.25, 4: 0.09}
    assert pick_pair(shares, {1, 2, 3, 4}) == (1, 3)
    assert pick_pair(shares, {2, 3, 4}) == (3, 2)
    assert pick_pair(shares, {1, 4}) is None
    assert pick_pair(shares, {2, 3}, together=0.4) is None
    assert pick_pair(shares, {1}) is None


@given(st.dictionaries(st.integers(0, 6), st.floats(0, 0.5)), st.sets(st.integers(0, 6)))
def test_a_pair_is_found_whenever_one_exists(shares, kept):
    strong = [topic for topic in kept if shares.get(topic, 0) >= 0.1]
    valid = [(a, b) for a in strong for b in strong if a != b and shares[a] + shares[b] >= 0.3]
    assert pick_pair(shares, kept) in (valid or [None])


def test_topic_count_grows_to_the_papers():
    assert [default_topic_count(n) for n in (0, 24, 280, 13_000)] == [2, 7, 29, 250]


def test_phrases_come_from_the_examples():
    phrases = suggest_phrases(["budget", "wall", "rain"], [ARTICLE, ARTICLE])
    assert {"road budget", "sea wall", "heavy rain"} <= set(phrases)
    assert all(phrase in ARTICLE.lower() for phrase in phrases)
    assert suggest_phrases(["rain", "rains", "wind"], []) == ["rain", "wind"]


def test_sentence_lists_the_phrases():
    assert suggest_sentence(["rain", "wind", "snow"]) == "This topic is about rain, wind and snow."
    assert suggest_sentence(["rain"]) == "This topic is about rain."
    assert suggest_sentence([]) == ""
