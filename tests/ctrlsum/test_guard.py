"""The guard, on drafts written here. `test_default_system.py` puts real models behind it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import Request
from ctrlsum.guard.absence import DOUBTFUL_ANSWER, absent_answer
from ctrlsum.guard.release import fillable, release
from ctrlsum.guard.support import GLUE, Support
from ctrlsum.text import STOP_WORDS, content_stems, sentences, words
from tests.samples import ARTICLES

FLOOD = ARTICLES[0]["text"]
COUNCIL = (
    "David Brandt said the wall would cost $1.5 million. Michelle Okafor did not resign on Monday. "
    "It rained. Taxes may rise by 4% next year. The work will take at least nine weeks."
)
articles = st.sampled_from([article["text"] for article in ARTICLES])


@pytest.mark.parametrize(
    ("article", "sentence"),
    [
        (FLOOD, "The bridge is down."),
        (FLOOD, "The bridge on the only other road is down"),
        (FLOOD, "The line is part of a $1.5 billion federal stimulus package."),
        (FLOOD, "About 5,000 passengers use the route each day."),
        (FLOOD, "About 4,000 buses use the route each day."),
        (FLOOD, "The river Lenn rose forty metres."),
        (FLOOD, "Trains will run for at least two weeks."),
        (FLOOD, "The storm stalled over the station."),
        (FLOOD, "the river thames rose three metres."),
        (FLOOD, "He warned drivers to expect heavy traffic."),
        (COUNCIL, "Michelle Brandt said the wall would cost $1.5 million."),
        (COUNCIL, "The wall would cost £1.5 million."),
        (COUNCIL, "The wall would cost $1.5 billion."),
        (COUNCIL, "The wall would cost $1.5."),
        (COUNCIL, "Michelle Okafor resigned on Monday."),
        (COUNCIL, "Taxes rise by 4% next year."),
        (COUNCIL, "The work will take nine weeks."),
        (COUNCIL, "Brandt said the work will take at least nine weeks."),
    ],
)
def test_a_sentence_that_the_article_does_not_say_is_caught(article, sentence):
    assert not Support(article).holds(sentence)
    assert sentence not in sentences(release(Request(article), [[sentence]]).text)


@pytest.mark.parametrize(
    "sentence",
    [
        "The bridge is down to one lane.",
        "A month of rain fell on Kestwick in one night.",
        "No trains will run for at least two weeks.",
        "Odile Farrant warned drivers to expect heavy traffic.",
        "Twelve buses would link Kestwick station with Brayle, Farrant says.",
    ],
)
def test_a_fair_shortening_is_kept(sentence):
    assert release(Request(FLOOD), [[sentence]]).text == sentence


def test_a_distorted_sentence_gives_way_to_the_articles_and_an_invented_one_is_dropped():
    draft = ["The river Lenn rose three metres.", "The bridge is down.", "Send your photos to CNN iReport."]
    assert sentences(release(Request(FLOOD), [draft]).text) == [draft[0], sentences(FLOOD)[-1]]


def test_a_draft_that_uses_the_keyword_wins_and_one_that_lacks_it_is_given_it():
    request = Request(FLOOD, "keywords", "Passenger")
    without, using = ["No trains will run for at least two weeks."], ["About 4,000 passengers use the route."]
    assert release(request, [without, [*without, "It snowed."]]).text == f"{without[0]} {sentences(FLOOD)[4]}"
    assert "passengers" in release(request, [without, using]).text


@pytest.mark.parametrize(
    ("keywords", "note"),
    [
        ("zebra", "The article has none of the keywords."),
        ("zebra, buses", "The article lacks some of the keywords: zebra."),
        ("WHO", "The article has none of the keywords."),
        ("the BUSES", ""),
        ("down", ""),
    ],
)
def test_absent_keywords_are_named(keywords, note):
    assert release(Request(FLOOD, "keywords", keywords), [[]]).note == note


def test_an_answer_that_the_model_would_rather_not_give_is_noted_however_close_the_question():
    request = Request(FLOOD, "question", "Who warned drivers?")
    assert absent_answer(request, margin=-0.5, cosine=0.9) == DOUBTFUL_ANSWER
    assert absent_answer(request, margin=0.5, cosine=0.9) == ""


def test_only_a_part_of_an_endless_sentence_is_quoted():
    article = "the rain fell " * 400 + "on Kestwick " + "the river rose " * 400
    text = release(Request(article, "entity", "Kestwick"), [[]]).text
    assert "Kestwick" in text and len(text.split()) < 120


@st.composite
def spoiled(draw):
    """An article, and its sentences with words swapped for those of any article, for numbers or for noise."""
    article = draw(articles)
    strangers = st.sampled_from(draw(articles).split()) | st.integers(0, 9999).map(str) | st.text(max_size=5)
    draft = []
    for sentence in draw(st.lists(st.sampled_from(sentences(article)), max_size=4)):
        parts = sentence.split()
        for place in draw(st.lists(st.integers(0, len(parts) - 1), max_size=2)):
            parts[place] = draw(strangers)
        draft.append(" ".join(parts))
    return article, draft


@given(
    spoiled(), st.sampled_from([("none", ""), ("length", "3"), ("keywords", "year"), ("entity", "Brayle")])
)
def test_no_draft_gets_a_new_number_name_or_word_through(case, control):
    article, draft = case
    text = release(Request(article, *control), [draft], aim=69 if control[0] == "length" else 0).text
    assert text
    assert set(re.findall(r"\d+", text)) <= set(re.findall(r"\d+", article))
    assert content_stems(text) <= content_stems(f"{article} {' '.join(GLUE)}")
    names = {name.lower() for name in re.findall(r"\b[A-Z][a-z]+\b", text)} - STOP_WORDS - GLUE
    assert names <= set(re.findall(r"[a-z]+", article.lower()))


@given(spoiled(), st.data())
def test_a_keyword_of_the_article_is_always_used(case, data):
    article, draft = case
    keyword = data.draw(st.sampled_from(words(article))).removesuffix("'s")
    output = release(Request(article, "keywords", keyword), [draft])
    assert keyword in output.text.lower() and not output.note


@given(articles, st.data())
def test_the_articles_own_sentences_pass_unchanged(article, data):
    draft = data.draw(st.lists(st.sampled_from(sentences(article)), min_size=1, unique=True))
    assert release(Request(article), [draft]).text == " ".join(draft)


@given(st.text(max_size=80), st.lists(st.text(max_size=40), max_size=3))
def test_any_text_gives_words_or_a_note(article, draft):
    output = release(Request(article), [draft])
    assert output.text.strip() or output.note


@given(st.integers(1, 200), st.integers(2, 400))
def test_the_floor_is_below_the_length_of_the_source(tokens, length):
    assert 1 <= fillable(tokens, "word " * length) <= min(tokens, length - 1)
