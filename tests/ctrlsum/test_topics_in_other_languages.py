"""Topics of a corpus that is not in English. The samples are model-written."""

import json
import random

import pytest

from ctrlsum.text import stop_words
from ctrlsum.topics import suggest_phrases, suggest_sentence
from ctrlsum.topics.lda import TopicModel

QUAKE = [
    "Das schwere Erdbeben hat die Straße und die Brücke zerstört.",
    "Die freiwilligen Helfer suchen in den Trümmern nach den Opfern.",
    "Nach dem Erdbeben sind die freiwilligen Helfer auf der Straße.",
]
FOOTBALL = [
    "Der Trainer hat die Mannschaft nach dem Spiel gelobt.",
    "Die Mannschaft und der Torwart feiern in dem Stadion.",
    "Das Spiel in dem Stadion war für den Trainer ein Sieg.",
]


def articles():
    chance = random.Random(0)
    return [" ".join(chance.choices(theme, k=5)) for theme in [QUAKE, FOOTBALL] * 3]


def vocabulary(model):
    return {word for id in model.ids for word in model.top_words(id, 1000)}


def test_a_german_corpus_gets_topics_without_german_function_words():
    readings = []
    model = TopicModel.fit(lambda: readings.append(1) or iter(articles()), 2)
    assert (model.language, len(readings)) == ("de", 2)
    assert {"erdbeben", "mannschaft"} <= vocabulary(model)
    assert not vocabulary(model) & stop_words("de")
    assert model.signature == TopicModel.fit(articles, 2, language="de").signature


def test_the_language_is_saved_with_the_model(tmp_path):
    model = TopicModel.seeded(articles, {7: ["das", "erdbeben"], 9: ["die", "mannschaft"]})
    model.save(tmp_path)
    opened = TopicModel.load(tmp_path)
    assert (opened.language, opened.signature) == ("de", model.signature)
    assert opened.infer(QUAKE[0]) == model.infer(QUAKE[0])
    assert "das" not in vocabulary(opened)


def test_a_model_saved_without_a_language_still_counts_every_word_that_it_knows(tmp_path):
    TopicModel.fit(articles, 2, language="en").save(tmp_path)
    assert "language" not in json.loads((tmp_path / "topics.json").read_text())
    assert sum(TopicModel.load(tmp_path).infer("der die und").values()) == pytest.approx(1)


def test_phrases_keep_their_spelling_and_have_no_function_word_at_an_end():
    phrases = suggest_phrases(["erdbeben", "helfer", "strasse"], QUAKE)
    assert set(phrases) == {"freiwilligen Helfer", "schwere Erdbeben", "Straße"}
    examples = ["Los equipos de rescate de la ciudad buscan a los heridos entre los escombros."]
    assert suggest_phrases(["rescate"], examples) == ["equipos de rescate"]


def test_no_english_stands_around_phrases_in_another_language():
    assert suggest_sentence(["Erdbeben", "Helfer"], "de") == "Erdbeben, Helfer"
