"""The NEWTS paper's systems, cross-validation, and topic control."""

import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import Request
from ctrlsum.control.topic import TopicBrief, find_topic, topic_keywords
from ctrlsum.metrics.overlap import echoes
from ctrlsum.metrics.report import topic_figures
from ctrlsum.neural.embedding import Embedder
from ctrlsum.neural.pplm import Pplm, Steering
from ctrlsum.systems import full_signature, load
from ctrlsum.text import content_stems, sentences, words
from ctrlsum.training import Card, Example, preset
from ctrlsum.training.examples import Examples, write_examples
from ctrlsum.training.pairs import pair
from tests import tiny
from tests.ctrlsum.runs import run
from tests.samples import ARTICLES

RAIN = TopicBrief(7, "rain, flood, storm, river, wind, snow,", "heavy rain, a flood", "It is about rain.")
SPORT = TopicBrief(9, "goal, match, league, striker, coach, cup", "a football match, the league")
MIXED = (
    "The town had a busy weekend. A storm brought heavy rain on Saturday, and the river flooded two streets. "
    "Forecasters expect more wind and snow this week. Firefighters pumped water from the cellars all night. "
    "On Sunday the football club won its league match with a late goal. The coach praised his young striker "
    "after the game. The team now plays in the cup final next month."
)


def two_topic_examples(count):
    """Articles with a passage on each topic, in either order. A summary is its topic's passage."""
    chance = random.Random(0)
    for _ in range(count):
        passages = {
            t: " ".join(chance.choices(words(t.words), k=16)) + "." for t in chance.sample([RAIN, SPORT], 2)
        }
        yield from (Example(" ".join(passages.values()), text, topic=t) for t, text in passages.items())


def leaning(text):
    """Above zero towards rain, and below towards sport."""
    found = words(text)
    return sum(w in words(RAIN.words) for w in found) - sum(w in words(SPORT.words) for w in found)


@pytest.mark.parametrize(
    ("method", "source"),
    [
        ("topic_words", " rain, flood, storm, river, wind, snow => Text."),
        ("topic_phrases", " heavy rain, a flood => Text."),
        ("topic_sentence", " It is about rain. => Text."),
        ("topic_id", " _TID7 => Text."),
        ("no_prompt", " Text."),
    ],
)
def test_each_prompt_stands_before_the_article(method, source):
    example = Example("Text.", "Short.", topic=RAIN)
    assert pair(example, preset("quick", method), (), random.Random(0)) == (source, " Short.")


def test_a_topic_is_known_by_its_phrases_and_a_new_one_borrows_the_closest_id():
    assert find_topic("Heavy rain; a flood.", [SPORT, RAIN]) == (RAIN, True)
    new, known = find_topic("storms at sea", [SPORT, RAIN])
    assert (new.id, new.words, known) == (7, "storms, sea", False)
    assert new.prompt("sentence") == "This topic is about storms at sea."


@given(st.lists(st.integers(0, 12), min_size=1), st.integers(2, 4), st.floats(0.01, 1), st.integers(0, 9))
def test_folds_and_shares_go_by_article(tmp_path_factory, articles, folds, share, seed):
    path = tmp_path_factory.getbasetemp() / "examples.jsonl"
    write_examples(path, (Example(f"Article {n}.", "Short.") for n in articles))
    examples = Examples(path)
    pairs = [examples.fold(n, folds, seed) for n in range(folds)]
    assert not any(set(rest.articles()) & set(held.articles()) for rest, held in pairs)
    assert sorted(offset for _, held in pairs for offset in held.offsets) == examples.offsets
    assert set() < set(examples.share(share / 2, seed).offsets) <= set(examples.share(share, seed).offsets)
    assert examples.share(1, seed).offsets == examples.offsets


@pytest.mark.drill
def test_cross_validation_chooses_epochs_and_beams_and_resumes(tmp_path):
    settings = [f"backbone={tiny.bart(tmp_path / 'bart')}", "try_epochs=1,2", "try_beams=1,2", "folds=2"]
    recipe, examples = preset("quick", "topic_id").changed(settings), list(two_topic_examples(4))
    run(tmp_path, recipe, ("summarizer", 0), examples)
    assert {now.stage for now in run(tmp_path, recipe, examples=examples)} == {"summarizer"}
    card = Card.load(tmp_path / "model")
    best = max(card.trials, key=lambda trial: trial.rouge)
    assert len(card.trials) == 4 and (card.recipe.epochs, card.recipe.beams) == (best.epochs, best.beams)
    system = load(f"{tmp_path / 'model'},backend=torch")
    assert f"beams:{best.beams}" in system.signature("topic")
    known, new = (system.reading(Request("Text.", "topic", each)) for each in (RAIN.phrases, "a cup"))
    assert (known.source, known.note) == (" _TID7 => Text.", "")
    assert new.source == " _TID9 => Text." and "not trained on this topic" in new.note


@pytest.mark.drill
def test_prophetnet_is_trained_and_generates(tmp_path):
    settings = [
        f"backbone={tiny.prophetnet(tmp_path / 'net')}",
        "epochs=12",
        "rate=0.02",
        "train_embeddings=true",
        "source_tokens=1024",
    ]
    told = run(tmp_path, preset("quick", "topic_words").changed(settings), examples=two_topic_examples(4))
    losses = [now.loss for now in told if now.loss]
    assert losses[-1] < losses[0] - 1
    (output,) = load(str(tmp_path / "model")).summarize([Request(MIXED * 9, "topic", RAIN.phrases)])
    assert output.text and output.note == "Only the first 510 tokens were read."


def test_cats_attends_to_the_topic_that_it_is_given(tmp_path):
    examples = list(two_topic_examples(40))
    run(tmp_path, preset("quick", "cats").changed(["epochs=4"]), examples=examples[2:])
    system = load(str(tmp_path / "model"))
    rain, sport = system.summarize([Request(examples[0].article, "topic", t.phrases) for t in (RAIN, SPORT)])
    assert leaning(rain.text) > 3 and leaning(sport.text) < -3


@pytest.mark.drill
def test_pplm_steers_towards_its_bag_of_words():
    model = Pplm("distilbert/distilgpt2", 100, Steering(min_tokens=12, max_tokens=12))
    rain, plain, sport = model.generate(
        ["It was a weekend to remember."] * 3, [words(RAIN.words), [], words(SPORT.words)]
    )
    assert leaning(rain) > leaning(plain) > leaning(sport)
    assert [plain] == model.generate(["It was a weekend to remember."], [[]])


@pytest.mark.drill
def test_pplm_is_trained_on_summaries(tmp_path):
    settings = [f"backbone={tiny.gpt2(tmp_path / 'gpt2')}", "epochs=8", "rate=0.02", "train_embeddings=true"]
    told = run(tmp_path, preset("quick", "pplm").changed(settings), examples=two_topic_examples(4))
    losses = [now.loss for now in told if now.loss]
    system = load(str(tmp_path / "model"))
    assert losses[-1] < losses[0] - 0.5 and "system:PPLM" in system.signature("topic")
    assert system.summarize([Request(MIXED, "topic", RAIN.phrases)])[0].text


def test_the_default_system_and_the_control_function_follow_any_phrases():
    long = f"{MIXED} {ARTICLES[5]['text']}"
    rain, sport = load().summarize([Request(long, "topic", each) for each in ("bad weather", "soccer")])
    assert leaning(rain.text) > 0 > leaning(sport.text)
    keywords = topic_keywords(sentences(MIXED), "bad weather", "soccer", Embedder().closeness, 5)
    assert {"storm", "rain"} <= {keyword.word for keyword in keywords}


@pytest.mark.drill
def test_steered_decoding_favours_the_topic_and_avoids_the_other():
    system = load("google-t5/t5-small,steer=4")
    with torch.inference_mode():
        rain, sport = system.summarize(
            [Request(MIXED, "topic", a.phrases, b.phrases) for a, b in ((RAIN, SPORT), (SPORT, RAIN))]
        )
    assert leaning(rain.text) > 0 > leaning(sport.text) and "steer:4" in full_signature(system, "topic")
    assert "flood" not in content_stems(sport.text)


def test_topic_metrics():
    assert topic_figures({1: 0.3, 2: 0.1}, 1, 2) == {"topic_focus": 0.3, "topic_contrast": pytest.approx(0.5)}
    assert topic_figures({1: 0, 2: 0}, 1, 2)["topic_contrast"] == 0
    assert echoes("It rained.", "There was heavy rain.", RAIN.phrases)
    assert not echoes(MIXED, "There was heavy rain.", RAIN.phrases)
