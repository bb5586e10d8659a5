"""The systems, with t5-small standing behind the default."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForSeq2SeqLM

from ctrlsum.control import Request
from ctrlsum.neural.generation import BATCH, Decoding, Generator, _batches
from ctrlsum.systems import load
from ctrlsum.systems.base import Options
from ctrlsum.systems.names import made_fast, parse
from ctrlsum.text import sentences
from tests.drills import as_drills
from tests.samples import ARTICLES

SMALL = "google-t5/t5-small"
ARTICLE = ARTICLES[0]["text"]
LONG = " ".join(article["text"] for article in ARTICLES[:12])


@pytest.fixture(scope="module")
def default():
    return load(f"default:{SMALL}")


def one(system, *request):
    return system.summarize([Request(*request)])[0]


def test_the_baselines_pick_three_sentences():
    assert sentences(one(load("lead-3"), ARTICLE).text) == sentences(ARTICLE)[:3]
    picked = sentences(one(load("lexrank"), ARTICLE).text)
    assert len(picked) == 3 and set(picked) <= set(sentences(ARTICLE))


@pytest.mark.drill
def test_an_entity_past_token_1024_is_summarized_or_the_cut_is_reported(default):
    request = LONG, "entity", "Tove Hallam"
    assert not default.generator.fits(LONG.partition("Tove Hallam")[0])
    output = one(default, *request)
    assert "Tove Hallam" in output.text and not output.note
    assert one(load(SMALL), *request).note == "Only the first 1,024 tokens were read."


@pytest.mark.drill
def test_every_entity_is_named_and_an_absent_one_is_reported(default):
    names = ["Kestwick", "Lenn", "Friday", "Brayle", "Odile Farrant"]
    *outputs, absent = default.summarize([Request(ARTICLE, "entity", name) for name in [*names, "Zed"]])
    assert all(name in output.text for name, output in zip(names, outputs, strict=True))
    assert absent.note == "The article does not name Zed."


@pytest.mark.drill
def test_a_higher_bucket_gives_a_longer_summary(default):
    short, long = (len(one(default, ARTICLE, "length", bucket).text.split()) for bucket in "03")
    assert short < 30 < long


@pytest.mark.drill
def test_topics_keywords_and_questions_steer_the_summary(default):
    assert "chough" in one(default, LONG, "topic", "rare birds, nests").text
    assert "honey" in one(default, LONG, "keywords", "honey syrup").text
    assert "Odile Farrant" in one(default, LONG, "question", "Who is the rail manager?").text
    assert "untrained" in default.signature("topic")


@pytest.mark.drill
def test_a_purpose_is_found_deep_in_a_long_document(default):
    purpose = "The object of the invention is to water seedlings without washing away the soil."
    assert "seedlings" in one(default, f"{LONG} {purpose}", "purpose").text


@given(st.lists(st.tuples(st.integers(1, 1024), st.integers(0, 1)), max_size=40), st.integers(1, 2))
def test_batches_hold_each_source_once_and_leave_no_lane_idle(sources, lanes):
    kinds = [kind for _, kind in sources]
    batches = list(_batches([[0] * length for length, _ in sources], kinds, lanes))
    assert sorted(index for batch in batches for index in batch) == list(range(len(sources)))
    assert all(len(batch) <= BATCH and len({kinds[index] for index in batch}) == 1 for batch in batches)
    assert len(batches) >= min(lanes, len(sources))


@pytest.mark.parametrize("backend", ["ctranslate2", "torch"])
def test_both_back_ends_keep_the_order_and_start_from_an_opening(backend):
    generator = Generator(SMALL, backend)
    decoding = Decoding(beams=2, keep=2, max_tokens=30)
    sources = [ARTICLES[5]["text"], ARTICLES[0]["reference"]]
    honey, flood = generator.generate(sources, decoding)
    assert len(honey) == 2 and "jars" in honey[0] and "coast line" in flood[0]
    openings = ["Marit Quenby", "Buses"]
    assert all(
        b[0].startswith(o)
        for b, o in zip(generator.generate(sources, decoding, openings), openings, strict=True)
    )
    prompts = [" The jars", " Buses will replace the"]
    for beams, prompt in zip(
        generator.generate(sources, decoding, prompts, strip=True), prompts, strict=True
    ):
        assert beams[0] and not beams[0].startswith(prompt.strip())


def test_a_language_model_continues_the_prompt():
    answer = one(load("prompt:distilbert/distilgpt2"), LONG, "question", "Which town was flooded?")
    assert (
        0 < len(answer.text.split()) <= 10 and "Q:" not in answer.text and "tokens were read" in answer.note
    )


@pytest.mark.parametrize(
    ("name", "parsed"),
    [
        ("Default", ("default", "facebook/bart-large-cnn", Options())),
        ("someone/ctrlsum-cnndm", ("ctrlsum", "someone/ctrlsum-cnndm", Options())),
        ("ctrlsum/a,b, long=truncate", ("", "ctrlsum/a,b", Options(long="truncate"))),
        ("ctrlsum:weights,tagger=runs/news", ("ctrlsum", "weights", Options(tagger="runs/news"))),
    ],
)
def test_a_name_gives_the_kind_the_model_and_the_options(name, parsed):
    assert parse(name) == parsed


def test_only_a_request_for_speed_is_rounded_to_int8():
    assert "torch,float32" in load(SMALL).signature("none")
    assert "ctranslate2,int8" in load(made_fast(SMALL)).signature("none")
    for name in ("lead-3", "pplm", f"{SMALL},backend=torch"):
        assert made_fast(name) == name


def test_one_request_gets_every_core_and_many_share_them_with_the_same_result(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    generator, short = Generator(SMALL, "fast"), Decoding(beams=1, max_tokens=8)
    sources = [f"Ferry number {number} will run twice a day from May." for number in range(4)]
    alone = [generator.generate([source], short)[0] for source in sources]
    assert generator.model.num_translators == 1
    assert generator.generate(sources, short) == alone and generator.model.num_translators == 2


@pytest.mark.parametrize("model", [SMALL, *as_drills("facebook/bart-large-cnn")])
def test_the_default_backend_writes_what_transformers_does_alone(model):
    generator, sources = Generator(model), [ARTICLES[0]["text"][:400], ARTICLES[1]["text"][:250]]
    stock = AutoModelForSeq2SeqLM.from_pretrained(model)
    settings = {"num_beams": 4, "min_length": 11, "max_length": 25, "length_penalty": 1.0}
    settings["forced_bos_token_id"] = generator.tokenizer.bos_token_id
    for source, (ours,) in zip(sources, generator.generate(sources, Decoding(4, 1, 10, 24)), strict=True):
        ids = generator.tokenizer(generator.task + source, return_tensors="pt")
        (written,) = stock.generate(**ids, **settings, no_repeat_ngram_size=3, early_stopping=True)
        assert ours == generator.tokenizer.decode(written, skip_special_tokens=True).strip()
