"""Telling a text's language, and splitting it by that language's rules. The samples are model-written."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.text import (
    LANGUAGES,
    STOP_WORDS,
    content_stems,
    content_words,
    is_right_to_left,
    language_name,
    language_of,
    language_of_most,
    sentence_spans,
    sentences,
    stem,
    stop_words,
    summary_sentences,
)

SAMPLES = {
    "en": "Rescue teams searched collapsed buildings overnight, officials said.",
    "de": "Das Erdbeben hat am Montag in der Altstadt viele Häuser zerstört.",
    "es": "El terremoto destruyó el lunes muchas casas del casco antiguo.",
    "fr": "Le séisme a détruit lundi de nombreuses maisons de la vieille ville.",
    "nl": "Het was in de stad of in het dorp, en we hadden er over gehoord dat het erg is.",
    "ar": "دمر الزلزال يوم الاثنين العديد من المنازل في المدينة القديمة.",
    "ru": "В понедельник землетрясение разрушило много домов в старом городе.",
    "zh": "星期一的地震摧毁了老城区的许多房屋。",
}


@pytest.mark.parametrize("code", SAMPLES)
def test_a_sentence_is_enough_to_tell_the_language(code):
    assert language_of(SAMPLES[code]) == code


@pytest.mark.parametrize("text", ["", "Ja.", "12 345 678 901 234 567 890 123", "\ud800" * 50, "?!" * 50])
def test_a_text_that_is_too_short_to_tell_counts_as_english(text):
    assert language_of(text) == "en"


def test_only_the_opening_of_a_long_text_is_read():
    assert language_of(f"{SAMPLES['de']} " * 60 + f"{SAMPLES['es']} " * 10_000) == "de"


def test_a_corpus_has_the_language_of_most_of_its_texts():
    assert language_of_most([SAMPLES["en"], SAMPLES["de"], SAMPLES["de"]]) == "de"
    assert language_of_most([]) == "en"


def test_languages_have_names_and_directions():
    assert (language_name("de"), language_name("zz")) == ("German", "zz")
    assert list(LANGUAGES.values()) == sorted(LANGUAGES.values())
    assert [code for code in SAMPLES if is_right_to_left(code)] == ["ar"]


def test_german_abbreviations_and_ordinals_end_no_sentence():
    parts = ["Am 3. Oktober kam z. B. Dr. Meier.", "Die Kirche ist aus dem 19. Jahrhundert.", "Es waren 20."]
    assert sentences(" ".join([*parts, "Alle halfen."]), "de") == [*parts, "Alle halfen."]
    assert summary_sentences("Am 3. Oktober bebte es\nAlle halfen", "de")[0] == "Am 3. Oktober bebte es"
    assert sentences("Am 3. Oktober bebte es.") == ["Am 3.", "Oktober bebte es."]


def test_each_language_drops_its_own_function_words():
    assert content_words("Außer der Brücke und dem Turm", "de") == ["brücke", "turm"]
    assert content_words("L’eau de la rivière qu'il traverse", "fr") == ["eau", "rivière", "traverse"]
    assert stop_words("en") == stop_words("") == STOP_WORDS
    assert stop_words("zz") == frozenset()


def test_each_language_has_its_own_stems():
    assert content_stems("die Häuser", "de") == content_stems("des Hauses", "de") == {"haus"}
    assert stem("evacuación", "es") == stem("evacuaciones", "es")
    assert stem("husene", "nb") == "hus"
    assert stem("nhà", "vi") == "nha"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.text(max_size=12) | st.sampled_from([*SAMPLES.values(), " im 19. ", "l'"])).map("".join),
    st.sampled_from([*SAMPLES, "", "zz"]),
)
def test_any_text_can_be_read_as_any_language(text, language):
    edges = [edge for span in sentence_spans(text, language) for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    assert not set(content_words(text, language)) & stop_words(language)
    assert len(content_stems(text, language)) <= len(content_words(text, language))
    assert language_of(text) in LANGUAGES


def test_english_loads_nothing_for_other_languages():
    program = (
        "import sys; from ctrlsum import text;"
        "story = 'The river rose over the bridge, and it was closed for a week.';"
        "text.language_of(story), text.content_stems(story), text.sentences(story);"
        "print({'babel', 'numpy', 'py3langid', 'stopwordsiso'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
