"""Building studies, and measuring and managing their raters."""

from collections import Counter

import pytest
from django.urls import reverse

from annotate.actions import raters, rating, studies
from annotate.actions.imports import ingest
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Candidate, Lease, Rating, Study
from annotate.queries import offers
from annotate.queries.raters import records
from annotate.queries.ratings import counted, purpose_test_set, raw_rows
from tests import build, samples


def test_items_are_sampled_by_seed_with_the_groups_balanced(tmp_path):
    corpus = build.study(tmp_path, items=24).corpus

    def sample(seed):
        study = studies.create_study(
            corpus, studies.StudyPlan("S", PRESETS["control"], ["alpha", offers.LEAD], 6, seed=seed)
        )
        return list(study.items.order_by("number").values_list("article", "group"))

    assert sample(1) == sample(1) != sample(2)
    assert Counter(group for _, group in sample(1)) == {"important": 3, "unimportant": 3}


def test_a_control_design_needs_a_controlled_system(tmp_path):
    corpus = ingest(samples.articles_file(tmp_path), "news").corpus
    systems = [offers.LEAD, offers.REFERENCE]
    with pytest.raises(Refused, match="needs a controlled system"):
        studies.create_study(corpus, studies.StudyPlan("S", PRESETS["control"], systems))
    assert (
        studies.create_study(corpus, studies.StudyPlan("S", PRESETS["quality"], systems)).items.count() == 24
    )


def test_collected_summaries_can_face_those_written_for_the_other_topic(tmp_path):
    corpus = ingest(samples.write_csv(tmp_path / "in.csv", samples.newts_rows(1)), "news").corpus
    plan = studies.StudyPlan(
        "S", PRESETS["choice"], [offers.WRITERS, offers.OTHER_TOPIC], target=offers.WRITERS
    )
    item = studies.create_study(corpus, plan).items.get(value=samples.TOPICS[1]["phrases"])
    assert [candidate.text for candidate in item.candidates.order_by("pk")] == samples.GOOD


@pytest.mark.parametrize(("design", "scores"), [("control", [4, 4, 2]), ("ranking", [1.5, 1.5, 3])])
def test_identical_outputs_are_rated_once_and_share_the_score(tmp_path, design, scores):
    study = build.study(tmp_path, design, ("a", "b", "c"), items=1)
    Candidate.objects.filter(system="a").update(text="The same words.")
    Candidate.objects.filter(system="b").update(text="The same  words.\n")

    def answers(sheet):
        assert len(sheet.texts) == 2
        same, other = (1, 2) if design == "ranking" else (4, 2)
        return {q.name: same if "same" in sheet.texts[q.position - 1] else other for q in sheet.questions}

    build.rate(build.invite(study)[0], answers)
    assert {row["system"]: row["score"] for row in raw_rows(study)} == dict(zip("abc", scores, strict=True))


def test_fluency_comes_first_without_the_source_and_a_reference_replaces_a_long_one(tmp_path):
    study = build.study(tmp_path, "quality", items=1, long_source=100)
    sheets = [build.sheet(lease) for lease in build.rate_all(build.invite(study)[0])]
    reference = samples.ARTICLES[0]["reference"]
    assert [(sheet.page.criteria[0].name, sheet.source) for sheet in sheets] == [
        ("Fluency", ""),
        *((name, reference) for name in ("Coherence", "Consistency", "Relevance")),
    ]


def test_two_summaries_cannot_share_a_rank(tmp_path):
    with pytest.raises(Refused, match="different rank"):
        build.rate(build.invite(build.study(tmp_path, "ranking"))[0], lambda sheet: {"1-1": 1, "1-2": 1})


def test_hidden_checks_tell_a_careless_rater_and_stay_out_of_the_means(tmp_path):
    study = build.study(tmp_path, items=4, check_every=2)
    real = set(Candidate.objects.values_list("text", flat=True))
    careful, careless = build.invite(study, 2)
    build.rate_all(
        careful, lambda s: {q.name: 4 if s.texts[q.position - 1] in real else 1 for q in s.questions}
    )
    scores = iter([5, 5, 5, 5, 5, 1])
    build.rate_all(careless, lambda s: dict.fromkeys((q.name for q in s.questions), next(scores)))
    assert [(str(r.degraded), str(r.repeats)) for r in records(study)] == [
        ("1 of 1", "4 of 4"),
        ("0 of 1", "0 of 4"),
    ]
    assert Counter(counted(study).values_list("value", flat=True)) == {4: 16, 5: 16}
    assert {row["status"] for row in raw_rows(study, everything=True)} == {"counted", "repeat", "degraded"}


def test_exclusion_is_recorded_refills_the_slots_and_can_be_reversed(tmp_path, researcher):
    study = build.study(tmp_path, items=2, raters_per_item=1)
    first, second = build.invite(study, 2)
    build.rate_all(first)
    url, page = reverse("rater", args=[first.pk]), study.get_absolute_url()
    assert (
        "lead excluded Rater 0: “Too fast”"
        in researcher.post(url, {"action": "exclude", "note": "Too fast"}, page=page, follow=True).text
    )
    assert not counted(study).exists() and rating.next_lease(first) is None
    build.rate(second)
    researcher.post(url, {"action": "reinstate"}, page=page)
    assert sorted(first.leases.values_list("state", flat=True)) == ["done", "surplus"]
    assert counted(study).count() == 8


def test_practice_comes_first_gives_feedback_and_records_the_first_try(tmp_path, client):
    study = build.study(tmp_path, practice=True)
    (rater,) = build.invite(study)
    url = client.get(rater.get_absolute_url() + "?start").url
    page = client.post(url, {"1-1": 5, "2-1": 1, "1-2": 5, "2-2": 5}).text
    assert "We expected 1 or 2" in page and "says nothing of her" in page
    assert "Just so" in client.post(url, {"1-1": 1, "2-1": 1, "1-2": 5, "2-2": 5}).text
    assert str(records(study)[0].practice) == "3 of 4" and not Rating.objects.exists()
    assert "Screen 1 of 2" in client.get(rater.get_absolute_url() + "?start").text


def test_a_broken_item_is_reported_in_place_of_scores(tmp_path, client, researcher):
    study = build.study(tmp_path)
    (rater,) = build.invite(study)
    url = reverse("answer", args=[rater.key, rating.next_lease(rater).pk])
    assert "Say what is wrong" in client.post(url, {"broken": ""}).text
    assert "Screen 2 of 2" in client.post(url, {"broken": "", "comment": "No <text>"}, follow=True).text
    page = researcher.get(study.get_absolute_url()).text
    assert not study.pool.slots.filter(free=False, unit__leases__usable=False).exists()
    assert "Reported broken" in page and "No &lt;text&gt;" in page and not Rating.objects.exists()


def test_a_draft_is_previewed_without_a_trace_and_takes_no_raters(tmp_path, researcher, client):
    corpus = build.study(tmp_path).corpus
    draft = studies.create_study(corpus, studies.StudyPlan("S", PRESETS["control"], ["alpha", "beta"]))
    assert "Control Relevance" in researcher.get(reverse("preview", args=[draft.pk])).text
    assert "has not opened yet" in client.get(build.invite(draft)[0].get_absolute_url()).text
    assert not Lease.objects.exists()
    researcher.post(draft.get_absolute_url(), {"delete": ""})
    assert researcher.forge(Study.objects.get().get_absolute_url(), {"delete": ""}).status_code == 400


def test_the_majoritys_purpose_sentences_make_a_test_set(tmp_path):
    study = build.study(tmp_path, "purpose", items=3)
    for rater, picks in zip(build.invite(study, 3), [(2, 0, 1), (2, 0, 2), (1, 1, 0)], strict=True):
        for pick in picks:
            build.rate(rater, lambda sheet, pick=pick: {"1": pick})
    (row,) = purpose_test_set(study)
    article = study.items.get(number=1).article
    assert (row["id"], row["control"], row["reference"]) == (
        article.key,
        "purpose",
        article.reference.split(". ")[1],
    )


def test_a_reinstated_raters_answers_fill_slots_that_come_free_later(tmp_path, user):
    study = build.study(tmp_path, raters_per_item=1)
    first, second = build.invite(study, 2)
    build.rate_all(first)
    raters.set_excluded(first, user, True, "")
    build.rate_all(second)
    raters.set_excluded(first, user, False, "")
    raters.set_excluded(second, user, True, "")
    assert {each.lease.enrolment for each in counted(study)} == {first} and counted(study).count() == 8


def test_a_design_that_hides_the_request_takes_each_article_once(tmp_path):
    corpus = ingest(samples.write_csv(tmp_path / "in.csv", samples.newts_rows(2)), "news").corpus
    sizes = [
        studies.create_study(
            corpus, studies.StudyPlan("S", PRESETS[key], [offers.WRITERS, offers.LEAD])
        ).items.count()
        for key in ("control", "factual")
    ]
    assert sizes == [4, 2]


def test_chance_picks_among_a_tasks_writers_and_keeps_their_pair_together(tmp_path):
    campaign = build.campaign(tmp_path, writers_per_article=3)
    for name in "ABC":
        build.written(campaign, texts=[f"{name} one.", f"{name} two."])
    picked = [
        {offer.text[0] for lineup in found for offer in lineup.offers.values()}
        for found in (
            offers.lineups(campaign.corpus, [offers.WRITERS, offers.OTHER_TOPIC], n) for n in range(20)
        )
    ]
    assert all(len(names) == 1 for names in picked) and set().union(*picked) == set("ABC")


def test_the_reference_cannot_be_both_source_and_candidate(tmp_path):
    corpus = build.study(tmp_path).corpus
    with pytest.raises(Refused, match="cannot both"):
        studies.create_study(
            corpus, studies.StudyPlan("S", PRESETS["quality"], [offers.REFERENCE], long_source=10)
        )


def test_inviting_a_name_twice_gives_one_link(tmp_path):
    study = build.study(tmp_path)
    assert raters.invite(study, ["Ann"]) == raters.invite(study, ["Ann"])
