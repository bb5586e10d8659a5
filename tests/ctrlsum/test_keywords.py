"""Oracle keywords, their dropout and selection, and the pairs that a summarizer learns from."""

import json
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import length_bucket, oracle_value
from ctrlsum.control.keywords import Keyword, Thresholds, agreement, dropout, joined, select, tokens
from ctrlsum.training import PRESETS, Example, Recipe
from ctrlsum.training.examples import Examples, fit_lengths, write_examples
from ctrlsum.training.pairs import pair
from tests.samples import ARTICLES
from tests.shared import shared_file

ARTICLE = "Ann Lee opened the fair. It rained. Few came. The stalls shut. Bo Tran sold out. Lee thanked Tran."
REFERENCE = "NEW: Bo Tran sold every pie\nAnn Lee opened the show ."
BUCKETS = (5, 10, 15, 20)
prose = st.lists(
    st.sampled_from(["Ann", "Lee", "sold", "the", "pie", "rain", ".", ",", "shut"]), min_size=1
).map(" ".join)


def test_oracles_are_what_the_reference_shares_with_the_article():
    assert oracle_value("keywords", ARTICLE, REFERENCE) == "Ann Lee opened | Bo Tran sold"
    assert oracle_value("entity", ARTICLE, REFERENCE) == "Ann Lee; Bo Tran; Tran"
    assert oracle_value("length", ARTICLE, REFERENCE, BUCKETS) == "2"


def test_oracle_keywords_agree_with_the_authors():
    rows = list(map(json.loads, shared_file("ctrlsum/oracle_keywords.jsonl").read_text().splitlines()))
    pairs = [(oracle_value("keywords", row["article"], row["reference"]), row["keywords"]) for row in rows]
    scores = [agreement(*(each.replace("|", "").split() for each in both)) for both in pairs]
    assert sum(scores) / len(scores) >= 0.9


@given(prose, prose)
def test_a_keyword_stands_where_it_says_and_uses_up_a_word_of_the_reference(article, reference):
    example = Example(article, reference)
    for keyword in example.keywords:
        assert tokens(example.sentences[keyword.sentence])[keyword.place] == keyword.word
        assert keyword.word in example.parts[keyword.part]
    assert Counter(keyword.word for keyword in example.keywords) <= Counter(reference.split())


def test_dropout_keeps_one_to_all_of_each_sentences_keywords_evenly():
    keywords, chance = Example(ARTICLE, REFERENCE).keywords, random.Random(0)
    kept = Counter(
        count for _ in range(900) for count in Counter(k.part for k in dropout(keywords, chance)).values()
    )
    assert kept.total() == 1800 and set(kept) == {1, 2, 3} and min(kept.values()) > 540


def test_selection_takes_the_best_words_of_the_best_sentences():
    scores = [{"Ann": 0.9, "the": 0.9, "won": 0.2}, {"rain": 0.5, "fell": 0.0}, {"Bo": 0.95, "ann": 0.8}]
    scored = [
        Keyword(n, place, word, score=score)
        for n, sentence in enumerate(scores)
        for place, (word, score) in enumerate(sentence.items())
    ]
    assert joined(select(scored, Thresholds())) == "Ann | rain | Bo"
    assert joined(select(scored, Thresholds(sentences=2))) == "Ann | Bo"
    assert joined(select(scored, Thresholds(most=1))) == "Bo"
    assert joined(select(scored, Thresholds(most=1, decay=0.3))) == "Ann"
    assert joined(select(scored, Thresholds(), count=4)) == "Ann won | rain | Bo"


@pytest.mark.parametrize(
    ("method", "guides"),
    [
        ("plain", {""}),
        ("length_code", {" length 2 =>"}),
        ("entity_code", {" Ann Lee =>", " Bo Tran | Ann Lee =>"}),
        ("keywords", {" Ann Lee opened | Bo Tran sold =>", " Lee | sold =>"}),
    ],
)
def test_each_method_puts_its_guide_before_the_article(method, guides):
    example, recipe = Example(ARTICLE, REFERENCE), Recipe(method=method)
    drawn = {pair(example, recipe, BUCKETS, random.Random(seed)) for seed in range(300)}
    assert {target for _, target in drawn} == {" Bo Tran sold every pie. Ann Lee opened the show."}
    assert {f"{guide} {ARTICLE}" for guide in guides} <= {source for source, _ in drawn}


@given(st.integers(0, 1000))
def test_the_quick_presets_source_and_target_both_hold_every_keyword(seed):
    example = Example("Nothing happened at all. " * 200 + ARTICLE, REFERENCE)
    source, target = pair(example, PRESETS["quick"], BUCKETS, random.Random(seed))
    guide, passage = source.split(" => ")
    assert all(word in passage and word in target for word in guide.replace("|", "").split())
    assert len(source.split()) < 0.75 * PRESETS["quick"].source_tokens


def test_length_buckets_hold_equal_numbers_of_references(tmp_path):
    text = ARTICLES[0]["text"]
    references = [" ".join(text.split()[:words]) for words in range(10, 60)]
    examples = [*(Example(text, each) for each in references), Example(text, text, held_out=True)]
    write_examples(tmp_path / "examples", examples)
    lengths = fit_lengths(Examples(tmp_path / "examples"))
    assert set(Counter(length_bucket(each, lengths.starts) for each in references).values()) == {10}
    assert list(lengths.keywords) == sorted(set(lengths.keywords))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("step=5", "no setting 'step'"),
        ("steps=many", "a whole number"),
        ("rate=nan", "must be from"),
        ("batch=0", "must be from 1"),
        ("focus=maybe", "true or false"),
        ("method=magic", "Choose from: keywords"),
    ],
)
def test_a_bad_setting_is_named(setting, cause):
    with pytest.raises(ValueError, match=cause):
        Recipe().changed([setting])
