import math
import multiprocessing
import threading

import pytest
from gensim.corpora import Dictionary
from gensim.models import LdaModel

from ctrlsum.topics.lda import TopicModel
from tests.ctrlsum.stories import ARTICLE, THEMES, corpus


@pytest.fixture(scope="module")
def model():
    return TopicModel.fit(corpus, 3)


@pytest.mark.parametrize("size", [24, 2100])  # One chunk, and several.
def test_fit_recovers_the_themes(size):
    calls = []
    texts = [f"{text} filler{i % 40}" for i, text in enumerate(corpus(size))]
    if size > 100:  # Words in a third of a large corpus count as boilerplate, so thin the themes out.
        texts = [text if i % 12 < 3 else f"filler{i % 40}" for i, text in enumerate(texts)]
    k = 3 if size < 100 else 30
    model = TopicModel.fit(lambda: iter(texts), k, progress=lambda *call: calls.append(call))
    for theme in THEMES:
        shares = model.infer(theme)
        assert set(model.top_words(max(shares, key=shares.get), 3)) <= set(theme.split())
    assert calls[-1][0] == calls[-1][1] > 1


def test_shares_follow_the_mix_of_words(model):
    shares = model.infer(f"{THEMES[0]} {THEMES[0]} {THEMES[0]} {THEMES[1]}")
    assert list(shares) == model.ids
    assert sorted(shares.values()) == pytest.approx([0, 0.25, 0.75], abs=0.02)
    assert model.infer("यह अज्ञात है") == dict.fromkeys(model.ids, 0)


def test_the_same_seed_gives_the_same_model(model):
    assert TopicModel.fit(corpus, 3).signature == model.signature != TopicModel.fit(corpus, 4).signature


def test_npmi_is_finite_and_rewards_words_that_go_together(model):
    assert all(score > 0 for score in model.npmi(corpus).values())
    for texts in ([], [" ".join(THEMES)] * 3, ["storm", "rain"]):
        assert all(math.isfinite(score) and abs(score) <= 1.001 for score in model.npmi(texts).values())


@pytest.mark.parametrize("texts", [[], corpus(2), ["the and of"] * 30])
def test_a_corpus_too_small_is_refused(texts):
    with pytest.raises(ValueError, match="too small for 3 topics"):
        TopicModel.fit(lambda: texts, 3)


def test_an_exception_from_progress_cancels_and_leaves_nothing_running():
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    before = set(threading.enumerate()), multiprocessing.active_children()
    with pytest.raises(KeyboardInterrupt):
        TopicModel.fit(corpus, 3, progress=cancel)
    assert (set(threading.enumerate()), multiprocessing.active_children()) == before


@pytest.mark.parametrize("texts", [[], [""], [ARTICLE], corpus()])
def test_seeded_topics_keep_their_ids_on_any_corpus(texts):
    model = TopicModel.seeded(lambda: texts, {218: ["Storm", " rain", ""], 13: ["tax", "budget"]})
    assert model.ids == [13, 218]
    assert set(model.top_words(218, 2)) == {"storm", "rain"}
    assert model.infer("The storm brought rain.")[218] > 0.5


def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path)
    loaded = TopicModel.load(tmp_path)
    assert (loaded.signature, loaded.infer(ARTICLE)) == (model.signature, model.infer(ARTICLE))
    (tmp_path / "weights.npy").write_bytes(b"")
    with pytest.raises(ValueError, match="no readable topic model"):
        TopicModel.load(tmp_path)


def test_a_gensim_model_loads_from_its_folder(tmp_path):
    with pytest.raises(ValueError, match="holds 0 gensim"):
        TopicModel.from_gensim(tmp_path)
    texts = [text.split() for text in corpus()]
    dictionary = Dictionary(texts)
    theirs = LdaModel([dictionary.doc2bow(t) for t in texts], 3, dictionary, passes=10, random_state=0)
    theirs.save(str(tmp_path / "news.model"))
    ours = TopicModel.from_gensim(tmp_path)
    assert ours.top_words(1, 3) == [word for word, _ in theirs.show_topic(1, 3)]
    for topic, share in theirs.get_document_topics(dictionary.doc2bow(texts[0])):
        assert ours.infer(corpus()[0])[topic] == pytest.approx(share, abs=0.03)
    (tmp_path / "news.model").write_text("not a model")
    with pytest.raises(ValueError, match="not a whole gensim LDA model"):
        TopicModel.from_gensim(tmp_path)
