import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import choose_entities, focus, mentions
from ctrlsum.metrics.overlap import copied_share, rouge

ARTICLE = "Ann Lee opened the fair. It rained. Few came. The stalls shut. Bo Tran sold out. Lee thanked Tran."


def test_focus_reaches_an_entity_however_late_it_comes():
    article = "Nothing much happened here. " * 1000 + "Bo Tran sold out. He went home."
    assert focus(article, "Bo Tran") == "Bo Tran sold out. He went home."
    assert focus(ARTICLE, "Nobody") == ARTICLE


def test_entities_are_important_only_if_the_lead_names_them():
    chosen = choose_entities(ARTICLE, ["Ann Lee", "Lee", "Bo Tran", "Tran"])
    assert chosen == {"important": "Ann Lee", "unimportant": "Bo Tran"}
    assert choose_entities(ARTICLE, []) == {}


@given(st.text(max_size=12).filter(str.strip))
def test_any_entity_is_found_where_it_stands(entity):
    assert mentions(f"They met {entity} today.", entity)


def test_rouge_agrees_with_the_library_on_english_and_reads_other_scripts():
    from rouge_score.rouge_scorer import RougeScorer

    reference, summary = "The rivers flooded Kestwick's 40 homes.", "A river floods forty homes in Kestwick."
    stock = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True).score(reference, summary)
    assert rouge(reference, summary) == {name: pytest.approx(score.fmeasure) for name, score in stock.items()}
    assert set(rouge("नदी में बाढ़ आ गई", "नदी में बाढ़ आ गई").values()) == {1.0}


def test_copied_share_counts_trigrams():
    assert copied_share("one two three four", "One two three five") == 0.5
    assert copied_share("one two three", "") == 0
