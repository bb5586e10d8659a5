"""The convolutional seq2seq: its arithmetic, and its way through training and generation."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForSeq2SeqLM

from ctrlsum.control import Request
from ctrlsum.control.topic import TopicBrief
from ctrlsum.neural.convolutional import PADDING, ConvolutionalConfig, ConvolutionalSeq2Seq
from ctrlsum.systems import load
from ctrlsum.training import PRESETS, Example, preset
from tests import tiny
from tests.ctrlsum.runs import run
from tests.samples import ARTICLES

SMALL = "backbone=convs2s-small"
token_lists = st.lists(st.integers(2, 19), min_size=1, max_size=12)
seeded = settings(derandomize=True, deadline=None, max_examples=30)


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    sizes = {"vocab_size": 20, "embedding_size": 8, "hidden_size": 12, "num_hidden_layers": 2}
    return ConvolutionalSeq2Seq(ConvolutionalConfig(**sizes)).eval()


def logits(model, source, written, **more):
    ids = torch.tensor([source])
    return model(ids, (ids != PADDING).long(), torch.tensor([written]), **more).logits[0]


@seeded
@given(token_lists, token_lists, token_lists)
def test_a_prediction_sees_no_later_token(model, source, written, later):
    longer = logits(model, source, written + later)
    assert torch.allclose(logits(model, source, written), longer[: len(written)], atol=1e-5)


@seeded
@given(token_lists, token_lists, st.integers(1, 5))
def test_padding_changes_nothing(model, source, written, padding):
    padded = logits(model, source + [PADDING] * padding, written)
    assert torch.allclose(logits(model, source, written), padded, atol=1e-5)


@seeded
@given(token_lists, token_lists)
def test_a_step_of_the_search_agrees_with_the_whole_pass(model, source, written):
    step = logits(model, source, written, logits_to_keep=1)
    assert torch.allclose(logits(model, source, written)[-1:], step, atol=1e-5)


def test_a_saved_model_predicts_the_same(model, tmp_path):
    model.save_pretrained(tmp_path)
    loaded = AutoModelForSeq2SeqLM.from_pretrained(tmp_path)
    assert torch.equal(logits(model, [3, 4, 5], [1, 6]), logits(loaded, [3, 4, 5], [1, 6]))


def test_the_backbone_brings_its_own_settings_but_yields_to_those_given():
    recipe = PRESETS["quick"].changed(["steps=7", SMALL, "pretrained=true"])
    assert (recipe.steps, recipe.pretrained) == (7, False) and recipe.rate > PRESETS["quick"].rate
    assert recipe.changed([SMALL]) == recipe
    with pytest.raises(ValueError, match="PPLM steers a language model"):
        preset("quick", "pplm").changed([SMALL])


def test_it_learns_to_follow_a_request(tmp_path):
    article = "The river rose. The team won."
    answers = {"rain": "The river rose.", "sport": "The team won."}
    examples = [Example(article, text, topic=TopicBrief(0, "", asked)) for asked, text in answers.items()]
    run(tmp_path, preset("quick", "topic_phrases").changed([SMALL, "epochs=40"]), examples=examples)
    outputs = load(str(tmp_path / "model")).summarize([Request(article, "topic", each) for each in answers])
    assert [output.text for output in outputs] == list(answers.values())


def test_it_is_trained_with_keywords(tmp_path):
    tagger = [f"tagger={tiny.bert(tmp_path / 'bert')}", "tagger_steps=2", "tagger_window=64"]
    told = run(tmp_path, PRESETS["quick"].changed([SMALL, *tagger, "steps=4", "batch=2"]))
    assert " => " in told[-1].samples[0]["source"]
    system = load(str(tmp_path / "model"))
    assert "system:CTRLsum|model:convs2s-small from scratch" in system.signature("entity")
    (output,) = system.summarize([Request(ARTICLES[0]["text"], "entity", "Kestwick")])
    assert "Kestwick" in output.text


def test_a_resumed_run_without_keywords_ends_with_the_same_vocabulary_and_weights(tmp_path):
    recipe = PRESETS["quick"].changed([SMALL, "method=plain", "steps=4", "batch=2"])
    run(tmp_path / "whole", recipe)
    run(tmp_path / "resumed", recipe, stop_at=("summarizer", 3))
    assert run(tmp_path / "resumed", recipe)[0].step == 2
    for name in ("tokenizer.json", "model.safetensors"):
        whole, resumed = (tmp_path / each / "model/summarizer" / name for each in ("whole", "resumed"))
        assert whole.read_bytes() == resumed.read_bytes()
