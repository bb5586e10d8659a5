from dataclasses import replace

import pytest
from django.urls import reverse

from annotate.actions import campaigns, topics
from annotate.actions.imports import ingest
from annotate.errors import Refused
from annotate.models import TopicSet
from annotate.queries.topics import selection
from ctrlsum.checks import POLICIES
from modelsvc import runner
from modelsvc.models import Job
from tests import build, samples

PLAN = campaigns.CampaignPlan("Second", "Write.", POLICIES["default"])


@pytest.fixture
def corpus(tmp_path):
    return ingest(samples.articles_file(tmp_path), "news").corpus


def fitted(corpus, k=6):
    topics.start_fitting(corpus, [k], 0)
    build.run_jobs("fit_topics")
    return TopicSet.objects.latest("pk")


def test_several_models_are_fitted_and_compared_in_a_plot(corpus, researcher):
    page = reverse("topics", args=[corpus.pk])
    assert "whole numbers" in researcher.post(page, {"form": "FitForm", "counts": "many", "seed": 0}).text
    researcher.post(page, {"form": "FitForm", "counts": "4; 6", "seed": 0})
    build.run_jobs("fit_topics")
    assert [each.topics.count() for each in corpus.topic_sets.order_by("pk")] == [4, 6]
    plot = reverse("coherence", args=[corpus.pk, "svg"])
    assert plot in researcher.get(page).text and b"<svg" in researcher.get(plot).content
    topic = corpus.topic_sets.last().topics.first()
    assert len(topic.words) == 20 and topic.phrases and topic.sentence and topic.examples


def test_keeping_the_best_and_raising_thresholds_narrow_the_selection(corpus, researcher):
    topic_set = fitted(corpus)
    loose = selection(topic_set, 0.01, 0.02)
    assert len(loose.pairs) > len(selection(topic_set, 0.45, 0.9).pairs)
    assert sum(row.selection_share for row in loose.balance) == pytest.approx(1)
    live = researcher.get(reverse("selection", args=[topic_set.pk]), {"each": 0.01, "together": 0.02})
    assert f'id="qualifying">{len(loose.pairs)}<' in live.text
    researcher.post(topic_set.get_absolute_url(), {"form": "KeepForm", "percent": 50})
    assert [topic.kept for topic in topic_set.topics.order_by("-npmi")] == [True] * 3 + [False] * 3
    kept = set(topic_set.topics.filter(kept=True).values_list("number", flat=True))
    assert all(set(pair) <= kept for pair in selection(topic_set, 0.01, 0.02).pairs.values())


def test_a_campaign_keeps_the_wording_it_opened_with(corpus):
    with pytest.raises(Refused, match="not ready"):
        campaigns.open_campaign(corpus, PLAN)
    topic_set = fitted(corpus)
    topics.select(topic_set, 0.01, 0.02)
    campaign = campaigns.open_campaign(corpus, PLAN)
    topic_set.topics.update(phrases="edited later")
    brief = campaign.tasks.first().briefs[0]
    assert brief.phrases != "edited later" and brief.tid == brief.number


def test_two_models_of_a_corpus_never_share_a_topic_id(tmp_path):
    first = build.campaign(tmp_path)
    topics.select(fitted(first.corpus), 0.01, 0.02)
    second = campaigns.open_campaign(first.corpus, PLAN)
    assert [brief.tid for brief in first.tasks.get().briefs] == [1, 7]
    assert all(brief.tid == 1000 + brief.number for task in second.tasks.all() for brief in task.briefs)


def test_a_researchers_own_gensim_model_loads_from_a_folder(corpus, tmp_path, researcher):
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    texts = [article["text"].lower().split() for article in samples.ARTICLES]
    words = Dictionary(texts)
    (tmp_path / "mine").mkdir()
    LdaModel([words.doc2bow(text) for text in texts], 3, words, random_state=0).save(
        str(tmp_path / "mine" / "lda")
    )
    topics.start_loading(corpus, str(tmp_path / "mine"))
    build.run_jobs("load_topics")
    assert corpus.topic_sets.get().topics.count() == 3

    topics.start_loading(corpus, str(tmp_path / "absent"))
    runner.execute(Job.objects.latest("pk").pk)
    assert Job.objects.latest("pk").state == "failed"
    assert "Try again" in researcher.get(reverse("topics", args=[corpus.pk])).text


def test_imported_pairs_follow_the_workbench_and_skip_covered_articles(tmp_path):
    corpus = build.campaign(tmp_path, articles=3).corpus
    plan = replace(PLAN, imported_pairs=True)
    corpus.topic_sets.get().topics.filter(number=1).update(phrases="as edited")
    corpus.topic_sets.get().topics.filter(number=2).update(kept=False)
    tasks = campaigns.open_campaign(corpus, plan).tasks.order_by("pk")
    assert [task.briefs[0].tid for task in tasks] == [1, 3] and tasks[0].briefs[0].phrases == "as edited"
    with pytest.raises(Refused, match="earlier campaigns left out"):
        campaigns.open_campaign(corpus, replace(plan, only_new=True))


def test_a_file_cannot_reuse_the_topic_ids_of_a_campaign(corpus, tmp_path):
    topics.select(fitted(corpus), 0.01, 0.02)
    campaigns.open_campaign(corpus, PLAN)
    with pytest.raises(Refused, match="Topic 1 already names"):
        ingest(samples.write_csv(tmp_path / "in.csv", samples.newts_rows()), "news")
