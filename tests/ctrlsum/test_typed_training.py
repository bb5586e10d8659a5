"""Training on summaries whose request is a typed aspect or query, or that had no request."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.control import Request
from ctrlsum.control.topic import TopicBrief
from ctrlsum.systems import load
from ctrlsum.text import words
from ctrlsum.training import Card, Example, preset
from ctrlsum.training.examples import Examples, write_examples
from tests import tiny
from tests.ctrlsum.runs import run
from tests.samples import ARTICLES

ASPECTS = ["Rescue efforts", "geography"]
ARTICLE = ARTICLES[0]["text"]


def examples_for(requests):
    """One summary an article. The requests take turns."""
    return [
        Example(each["text"], each["reference"], topic=TopicBrief(0, "", requests[number % len(requests)]))
        for number, each in enumerate(ARTICLES[:12])
    ]


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return f"backbone={tiny.bart(tmp_path_factory.mktemp('bart'))}"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["", " ?", "who", "Who?", "aid", "AID", "the aid", "Schäden"]), min_size=1))
def test_typed_requests_share_an_id_only_if_they_have_the_same_words(tmp_path_factory, requests):
    path = tmp_path_factory.getbasetemp() / "typed.jsonl"
    modelled = TopicBrief(0, "rain, flood", "aid")
    topics = [modelled, *(TopicBrief(0, "", request) for request in requests)]
    write_examples(path, (Example("Text.", "Short.", topic=topic) for topic in topics))
    examples = Examples(path)
    first, *stored = (examples[index].topic for index in range(len(examples)))
    assert first == modelled
    for request, topic in zip(requests, stored, strict=True):
        if words(request):
            assert words(topic.phrases) == words(request) and topic.words
        else:
            assert topic is None
    different = {tuple(words(request)) for request in requests if words(request)}
    assert len({topic.id for topic in examples.topics()}) == len(examples.topics()) == len(different) + 1


@pytest.mark.parametrize(
    ("method", "guide"),
    [
        ("topic_words", "rescue, efforts"),
        ("topic_phrases", "Rescue efforts"),
        ("topic_sentence", "This topic is about Rescue efforts."),
        ("topic_id", "_TID10000"),
    ],
)
def test_each_prompt_is_made_from_a_typed_aspect(tmp_path, backbone, method, guide):
    recipe = preset("quick", method).changed([backbone, "steps=2"])
    told = run(tmp_path, recipe, examples=examples_for(ASPECTS[:1]))
    assert told[-1].samples[0]["source"].startswith(f" {guide} => ")
    system = load(f"{tmp_path / 'model'},backend=torch")
    reading = system.reading(Request("Text.", "topic", "rescue efforts"))
    assert (reading.source, reading.note) == (f" {guide} => Text.", "")


def test_a_model_that_saw_no_request_is_tuned_and_is_given_none(tmp_path, backbone):
    changes = [backbone, "steps=2", "try_beams=1", "folds=2"]
    run(tmp_path, preset("quick", "topic_phrases").changed(changes), examples=examples_for([""])[:4])
    card = Card.load(tmp_path / "model")
    assert card.topics == () and len(card.trials) == 1
    system = load(f"{tmp_path / 'model'},backend=torch")
    plain, asked = system.reading(Request("Text.")), system.reading(Request("Text.", "topic", "aid"))
    assert plain.source == asked.source == " Text." and "prompt:none" in system.signature("topic")
    assert not plain.note and "trained without topics" in asked.note


@pytest.mark.parametrize(("requests", "lda"), [(ASPECTS, "lda|k:2"), ([""], "lda:none")])
def test_cats_needs_no_topic_model_of_the_corpus(tmp_path, requests, lda):
    run(tmp_path, preset("quick", "cats").changed(["steps=2", "beams=1"]), examples=examples_for(requests))
    system = load(str(tmp_path / "model"))
    (output,) = system.summarize([Request(ARTICLE, "topic", "geography")])
    assert lda in system.signature("topic") and output.text
    assert ("trained without topics" in output.note) == (requests == [""])


def test_cats_refuses_a_different_query_for_every_article(tmp_path):
    examples = [Example("Text.", "Short.", topic=TopicBrief(0, "", f"query {n}")) for n in range(501)]
    with pytest.raises(ValueError, match="501 different requests"):
        run(tmp_path, preset("quick", "cats"), examples=examples)
