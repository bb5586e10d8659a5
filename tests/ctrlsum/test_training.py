"""The real trainer, on tiny models."""

import random
import shutil

import psutil
import pytest

from ctrlsum.control import CONTROLS, Request
from ctrlsum.control.request import buckets_in
from ctrlsum.neural.tagger import Tagger, article_tokens
from ctrlsum.systems import full_signature, load
from ctrlsum.text import sentences
from ctrlsum.training import PRESETS, Card, TrainingError, launch, prepare
from ctrlsum.training.loop import ByLength, Draws
from tests import tiny
from tests.ctrlsum.runs import EXAMPLES, Stop, run
from tests.samples import ARTICLES

ARTICLE = ARTICLES[0]["text"]
LONG = " ".join(article["text"] for article in ARTICLES[:12])


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    return PRESETS["quick"].changed(tiny.settings(tmp_path_factory.mktemp("backbones")))


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    return work / "model", run(work, recipe)


def test_the_loss_falls_and_the_card_holds_what_was_fitted(trained, recipe):
    folder, told = trained
    losses = [now.loss for now in told if now.stage == "summarizer" and now.loss]
    assert len(losses) == 16 and max(losses[-3:]) < losses[0] - 0.5
    assert " => " in told[-1].samples[0]["source"]
    card = Card.load(folder)
    assert (
        (card.recipe, card.examples) == (recipe, 22) and card.thresholds and len(card.lengths.keywords) == 5
    )


def test_a_resumed_run_ends_with_the_very_same_weights(trained, recipe, tmp_path):
    run(tmp_path, recipe, stop_at=("summarizer", 9))
    (tmp_path / "summarizer/checkpoint-10").mkdir()  # As a kill in the middle of saving leaves it.
    assert [(now.stage, now.step) for now in run(tmp_path, recipe) if now.begins] == [
        ("tagger", 4),
        ("summarizer", 8),
    ]
    for name in ("summarizer/model.safetensors", "tagger/model.safetensors", "ctrlsum.json"):
        assert (tmp_path / "model" / name).read_bytes() == (trained[0] / name).read_bytes(), name
    with pytest.raises(TrainingError, match="other data or settings"):
        prepare(tmp_path, recipe, EXAMPLES[1:])


def test_each_epoch_has_every_example_once_with_a_new_draw():
    draws = Draws(list("abcdefg"), lambda example, chance: (example, chance.random()), seed=0)
    sampler = ByLength(random.Random(0).sample(range(7), 7), 2, seed=0)
    first = [draws[item] for item in sampler]
    assert first == [draws[item] for item in sampler]
    sampler.set_epoch(1)
    second = dict(draws[item] for item in sampler)
    assert sorted(second) == sorted(dict(first)) == list("abcdefg") and not set(first) & second.items()


@pytest.mark.drill
def test_a_cancel_ends_the_child(recipe, tmp_path):
    family = []

    def cancel(now):
        family.extend(p for p in psutil.Process().children(True) if "ctrlsum.training" in p.cmdline())
        raise Stop

    prepare(tmp_path, recipe.changed(["steps=9999"]), EXAMPLES)
    with pytest.raises(Stop):
        launch(tmp_path, cancel)
    assert family and all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(family, 3)[1])


def test_the_taggers_windows_cover_every_word(trained):
    tagger, texts = Tagger(str(trained[0] / "tagger"), 64), sentences(ARTICLE)
    windows = tagger.windows(article_tokens(texts))
    assert len(windows) > 2 and max(len(ids) for ids, _ in windows) == 64
    assert all(0 < keyword.score < 1 for keyword in tagger.score(texts))


def test_a_trained_model_serves_every_control(trained):
    system = load(str(trained[0]))
    values = {"entity": "Kestwick", "length": "1", "keywords": "flood", "topic": "rain", "question": "Who?"}
    outputs = system.summarize([Request(ARTICLE, control, values.get(control, "")) for control in CONTROLS])
    assert "Kestwick" in outputs[1].text
    # On some processors, so small a model writes nothing for some controls.
    assert {output.note for output in outputs} <= {"", "The system wrote nothing."}
    card = Card.load(trained[0])
    assert card.digest[:12] in system.signature("none")
    assert buckets_in(full_signature(system, "length")) == card.lengths.starts
    guides = [system.reading(Request(ARTICLE, "length", n)).source.split(" => ")[0] for n in "01234"]
    assert tuple(len(guide.replace("|", "").split()) for guide in guides) == card.lengths.keywords


def test_a_late_entity_is_read_or_the_cut_is_reported(trained):
    request = Request(LONG, "entity", "Tove Hallam")
    system = load(str(trained[0]))
    source = system.reading(request).source
    assert "Tove Hallam" in source.split(" => ")[1] and system.generator.fits(source)
    (output,) = load(f"{trained[0]},long=truncate,search=paper").summarize([request])
    assert output.note == "Only the first 176 tokens were read."


@pytest.mark.parametrize(
    ("options", "request_", "guide", "prompt"),
    [
        ("", ("entity", "Ann; Bo"), " Ann Bo =>", ""),
        ("", ("question", "Who won?"), " Q: Who won? A: =>", "Q: Who won? A:"),
        (",guide=keywords", ("question", "Who won?"), " Q: Who won? A: =>", ""),
        (",guide=prompt", ("purpose", ""), "", "the purpose of the present invention is"),
        (",guide=both", ("entity", "Bo"), " a summary focused on Bo is: =>", "a summary focused on Bo is:"),
    ],
)
def test_released_weights_get_the_papers_input(recipe, tmp_path, options, request_, guide, prompt):
    system = load(f"{shutil.copytree(recipe.backbone, tmp_path / 'ctrlsum-cnndm')},backend=torch{options}")
    reading = system.reading(Request("Ann won. Bo lost.", *request_))
    assert (reading.source, reading.prompt, system.generator.first) == (
        f"{guide} Ann won. Bo lost.",
        prompt,
        [],
    )
    assert "won" in system.reading(Request("Ann won. Bo lost.")).source.split(" => ")[0]


def test_a_length_code_model_is_trained_from_scratch(recipe, tmp_path):
    told = run(tmp_path, recipe.changed(["method=length_code", "pretrained=false", "steps=2"]))
    system = load(f"{tmp_path / 'model'},backend=torch")
    assert {now.stage for now in told} == {"summarizer"} and "from scratch" in system.signature("length")
    assert system.reading(Request("Ann won.", "length", "4")).source == " length 4 => Ann won."
    assert "control:ignored" in system.signature("entity")
