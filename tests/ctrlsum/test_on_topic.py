"""The default system's topic control, and its abstractive variant. t5-small stands in for the summarizer."""

import json
import zlib

import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import poisson

from ctrlsum.control import Request
from ctrlsum.control.extraction import Extractor, expected_matches
from ctrlsum.control.relevance import relevance, relevance_in_any_language
from ctrlsum.control.topic import topic_passage
from ctrlsum.guard.support import Support
from ctrlsum.systems import load
from ctrlsum.systems.names import menu, usage
from ctrlsum.text import sentences

QUAKE = """
A strong earthquake shook the country on Monday morning and frightened many of the people who live there.
The government said that it would publish a full report on what had happened before the end of the month.
The epicentre lay off the northern coast, between a chain of islands and the mountains of the peninsula.
Towns along the river valley and in the eastern province, near the border, felt the shaking most strongly.
A spokesman for the president declined to answer questions about the cost at a press conference that day.
Several newspapers criticised the ministers for having ignored the advice of a committee two years before.
Firefighters and volunteers dug through the rubble all night, and pulled the trapped survivors to safety.
Helicopters carried the injured to hospital, while aid workers handed out blankets, tents and medicine.
Shares fell sharply when the stock market opened, and the central bank promised to support the currency.
Economists expect that insurers and investors will lose a great deal of money in the coming financial year.
""".strip().replace("\n", " ")
BEBEN = """
Ein starkes Erdbeben hat am 3. Mai das Land erschüttert und viele der dort lebenden Menschen erschreckt.
Die Regierung kündigte an, noch vor dem Ende des Monats einen ausführlichen Bericht zu veröffentlichen.
Das Epizentrum lag vor der Küste im Norden, zwischen einer Kette von Inseln und den Bergen der Halbinsel.
Die Städte im Flusstal und in der östlichen Provinz nahe der Grenze spürten die Stöße am stärksten.
Ein Sprecher des Präsidenten wollte auf der Pressekonferenz keine Fragen zu den Kosten beantworten.
Mehrere Zeitungen warfen den Ministern vor, den Rat eines Ausschusses jahrelang missachtet zu haben.
Feuerwehrleute und Freiwillige gruben die ganze Nacht in den Trümmern und retteten viele Überlebende.
Hubschrauber brachten die Verletzten ins Krankenhaus, während Helfer Decken und Medikamente verteilten.
Die Aktien fielen zur Eröffnung der Börse deutlich, und die Zentralbank versprach, die Währung zu stützen.
Ökonomen erwarten, dass Versicherer und Anleger im kommenden Geschäftsjahr sehr viel Geld verlieren.
""".strip().replace("\n", " ")
ABSTRACTIVE = "abstractive:google-t5/t5-small"

seeded = settings(derandomize=True, deadline=None, max_examples=50)
odd_words = st.sampled_from(["rain", "the", "Flut", "3", "“no”", "地震", "...", "l'eau", ","])
odd_texts = st.lists(odd_words, min_size=1, max_size=30).map(" ".join)


@pytest.fixture(scope="module")
def default():
    return load("default:google-t5/t5-small")


def on(system, article, *topics):
    return system.summarize([Request(article, "topic", *topics)])[0]


def by_spelling(texts):
    """Unit vectors that are alike only for the same text."""
    vectors = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=64) for text in texts])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@seeded
@given(st.floats(0, 30), st.integers(0, 20))
def test_expected_matches_agree_with_the_poisson_distribution(rate, count):
    assert expected_matches(rate, count) == pytest.approx(poisson.sf(range(count), rate).sum(), abs=1e-9)


@seeded
@given(st.lists(odd_texts, min_size=1, max_size=20, unique=True), odd_texts, st.sampled_from(["en", "fr"]))
def test_any_text_gives_one_to_four_of_its_sentences_in_order(texts, phrases, language):
    measure = relevance if language == "en" else relevance_in_any_language
    scores = measure(texts, phrases, by_spelling)
    assert scores.shape == (len(texts),) and np.isfinite(scores).all()
    chosen = Extractor(texts, scores, language).sentences()
    assert 1 <= len(chosen) <= 4 and chosen == [text for text in texts if text in chosen]


@seeded
@given(st.integers(0, 9), st.floats(-50, 50))
def test_a_far_more_relevant_sentence_is_chosen_wherever_it_stands(place, level):
    texts = sentences(QUAKE)
    scores = np.full(len(texts), level)
    scores[place] += 3
    assert texts[place] in Extractor(texts, scores).sentences()


@pytest.mark.parametrize(
    ("article", "aspect", "wanted", "unwanted"),
    [
        (QUAKE, "geography", "epicentre", "Firefighters"),
        (QUAKE, "rescue efforts", "Firefighters", "epicentre"),
        (QUAKE, "economy, markets, money", "Shares fell", "Firefighters"),
        (BEBEN, "Geografie", "Epizentrum", "Feuerwehrleute"),
        (BEBEN, "Rettungsarbeiten", "Feuerwehrleute", "Aktien"),
        (BEBEN, "rescue efforts", "Feuerwehrleute", "Aktien"),
        (BEBEN, "the economy", "Ökonomen", "Feuerwehrleute"),
    ],
    ids=lambda value: value[:16],
)
def test_a_typed_aspect_is_followed_and_is_not_called_absent(default, article, aspect, wanted, unwanted):
    output = on(default, article, aspect)
    assert wanted in output.text and unwanted not in output.text and not output.note


def test_a_german_sentence_stays_whole_and_an_absent_topic_gets_a_note(default):
    assert on(default, BEBEN, "Erdbeben").text.startswith("Ein starkes Erdbeben hat am 3. Mai das Land")
    assert "little or nothing on this topic" in on(default, BEBEN, "Kuchenrezepte, Backen").note


def test_the_other_topic_is_kept_away_from(default):
    reader = default.topic_reader
    alone, told = (reader.read(Request(QUAKE, "topic", "damage", other)) for other in ("", "stock market"))
    assert "stock market" in alone.texts[(told.relevance - alone.relevance).argmin()]


def test_a_passage_can_still_be_chosen_by_any_measure_of_closeness():
    def has_it(texts, query):
        return np.array([float(query in text) for text in texts])

    assert "Helicopters" in topic_passage(sentences(QUAKE), "blankets", "", has_it)


@pytest.mark.drill
def test_the_abstractive_variant_rewrites_the_topics_sentences_under_the_guard(tmp_path):
    asked = [(QUAKE, "geography"), (BEBEN, "rescue efforts"), (QUAKE, "rescue efforts"), (QUAKE, "opera")]
    requests, out = tmp_path / "requests.jsonl", tmp_path / "out.jsonl"
    rows = [{"article": article, "control": "topic", "value": value} for article, value in asked]
    requests.write_text("\n".join(map(json.dumps, rows)))
    call_command("summarize", requests, out=out, system=ABSTRACTIVE)
    place, german, rescue, absent = map(json.loads, out.read_text().splitlines())
    assert "coast" in place["summary"] and "rubble" not in place["summary"] and "rubble" in rescue["summary"]
    assert "t5-small" in place["signature"] and "guard:article" in place["signature"]
    support = Support(QUAKE)
    assert all(support.holds(said) for row in (place, rescue, absent) for said in sentences(row["summary"]))
    assert "Feuerwehrleute" in german["summary"] and "extracted and not rewritten" in german["note"]
    assert "little or nothing" in absent["note"] and not place["note"]


def test_the_abstractive_variant_is_offered_for_topics_alone():
    assert "controls: topic" in menu()["abstractive"] and "abstractive[:MODEL]" in usage()
    with pytest.raises(ValueError, match="does not support the control 'none'"):
        load(ABSTRACTIVE).summarize([Request(QUAKE)])
