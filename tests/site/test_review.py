import csv
import hashlib
import io
import re

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from annotate.actions import campaigns, review, studies, work
from annotate.actions.imports import ingest
from annotate.errors import Refused
from annotate.models import Lease, SpotCheck, Summary
from annotate.queries import summaries
from annotate.queries.pilots import pilot_report
from ctrlsum.checks import POLICIES
from tests import build, samples


@pytest.fixture
def campaign(tmp_path):
    return build.campaign(tmp_path, articles=3)


def test_one_accepted_of_two_is_one_on_the_dashboard_in_the_export_and_in_the_manifest(campaign, researcher):
    first, second = build.written(campaign, ("flag", "flag")).summaries.all()
    researcher.post(first.get_absolute_url(), {"decision": "accept"})
    researcher.post(second.get_absolute_url(), {"decision": "reject"})
    pk = campaign.corpus_id
    assert ">1 accepted<" in researcher.get("/").text
    for page in (reverse("summaries", args=[pk]), campaign.get_absolute_url()):
        assert 'id="accepted">1<' in researcher.get(page).text
    export = researcher.get(reverse("export", args=[pk, "csv"])).getvalue()
    (row,) = csv.DictReader(io.StringIO(export.decode()))
    assert (row["summary1"], row["summary2"]) == (samples.GOOD[0], "")
    manifest = researcher.get(reverse("export", args=[pk, "json"])).json()
    assert (manifest["summaries"], manifest["sha256"]) == (1, hashlib.sha256(export).hexdigest())
    assert researcher.get(reverse("export", args=[pk, "json"]) + "?all").json()["summaries"] == 2


def test_an_empty_export_says_why(campaign, researcher):
    build.written(campaign, ("flag", "flag"))
    response = researcher.get(reverse("export", args=[campaign.corpus_id, "csv"]))
    assert "No summary is accepted yet" in response.text


def test_a_rejection_returns_the_task_and_can_be_reversed_with_its_history(campaign, user):
    summary = build.written(campaign).summaries.first()
    review.decide(summary, user, accept=False)
    assert campaign.pool.slots.filter(free=True).count() == 3
    review.decide(summary, user, accept=True)
    assert campaign.pool.slots.filter(free=True).count() == 2
    assert [verdict.value for verdict in summary.verdicts.order_by("pk")] == ["accept", "reject", "accept"]


def test_a_revised_summary_cannot_be_decided(campaign, user):
    old = build.written(campaign, ("flag", "pass"))
    build.written(campaign, lease=old.lease)
    with pytest.raises(Refused, match="revised"):
        review.decide(old.summaries.first(), user, accept=True)


def test_the_queue_starts_with_the_most_doubtful_and_moves_on(campaign, researcher):
    mild = build.written(campaign, ("flag", "pass"), score=1).summaries.first()
    grave = build.written(campaign, ("flag", "pass"), score=3).summaries.first()
    queue = reverse("queue", args=[campaign.corpus_id])
    page = researcher.get(queue).url
    assert page.startswith(grave.get_absolute_url())
    assert researcher.get(queue + "?skip=1").url.startswith(mild.get_absolute_url())
    assert researcher.post(page, {"decision": "accept"}, follow=True).context["summary"] == mild


def test_a_ban_ends_leases_and_offers_accepted_work_for_review(campaign, researcher):
    writer = build.written(campaign).lease.enrolment
    held = work.claim(writer)
    page = reverse("writer", args=[writer.pk])
    response = researcher.post(page, {"ban": "", "note": "Spam"}, follow=True)
    assert "2 of their summaries are still in the dataset" in response.text and "Spam" in response.text
    assert Lease.objects.get(pk=held.pk).state == "released"
    assert work.claim(writer) is None
    researcher.post(page, {"recall": ""})
    assert summaries.review_queue(campaign.corpus).count() == 2
    researcher.post(page, {"lift": ""})
    assert work.claim(writer)


def test_a_spot_check_reports_the_accepted_share_with_its_interval(campaign, researcher):
    for _ in range(3):
        build.written(campaign)
    data = {"form": "SpotCheckForm", "confidence": "0.95", "margin": 10, "seed": 1}
    researcher.post(reverse("samples", args=[campaign.corpus_id]), data)
    check = SpotCheck.objects.get()
    page = researcher.get(
        reverse("queue", args=[campaign.corpus_id], query={"sample": check.pk}), follow=True
    )
    for decision in ["reject"] + ["accept"] * 5:
        page = researcher.post(page.redirect_chain[-1][0], {"decision": decision}, follow=True)
    assert "83.3%" in page.text and "between 43.6% and 97.0%" in page.text


def test_a_pilot_hides_the_verdict_and_previews_a_threshold(campaign, researcher, client):
    build.written(campaign, ("pass", "flag"), ["Good one.", "Good two."])
    build.written(campaign, ("pass", "fail"), ["Good three.", "Bad one."])
    pilot = build.opened(studies.create_pilot(campaign.corpus, size=10, experts=2, seed=0))
    for expert in build.invite(pilot, 2):
        page = client.get(expert.get_absolute_url() + "?start").text
        assert "Does this summary belong" in page and "Check the names" not in page and "badge" not in page
        build.rate_all(expert, lambda sheet: {"1-1": int(sheet.texts[0].startswith("Good"))})
    report = pilot_report(pilot)
    assert (report.majority.share, report.majority.kappa) == (0.75, 0.5)
    assert [case.summary.text for case in report.disagreements] == ["Good two."]
    assert "Good two." in researcher.get(reverse("results", args=[pilot.pk])).text

    data = {"entities_flag_at": 2}
    url = reverse("policy", args=[campaign.corpus_id])
    assert researcher.post(url, data).context["after"].majority.share == 1
    campaign.corpus.refresh_from_db()
    assert campaign.corpus.policy is None
    researcher.post(url, data | {"apply": ""})
    campaign.corpus.refresh_from_db()
    assert summaries.policies(campaign.corpus)["custom"].rules["entities"].flag_at == 2
    assert campaign.corpus.campaigns.get().policy == POLICIES["default"].to_json()


@pytest.mark.drill
def test_an_audit_reports_junk_and_changes_no_verdict_until_asked(tmp_path, researcher):
    corpus = ingest(samples.write_csv(tmp_path / "in.csv", samples.newts_rows()), "news").corpus
    url = reverse("report", args=[corpus.pk])
    researcher.post(url, {"form": "PolicyChoiceForm", "policy": "default"})
    build.run_jobs("audit")
    assert summaries.accepted(corpus).count() == 6
    assert "The audit doubts" in researcher.get(url).text
    assert "Enrol today" in researcher.get(reverse("summaries", args=[corpus.pk]) + "?check=grounding").text
    researcher.post(url, {"hold": ""})
    assert Summary.objects.get(text__contains="Enrol today").verdict == "review"
    assert Summary.objects.get(text=samples.GOOD[0]).verdict == "accept"


def test_a_spot_check_is_read_in_the_order_of_its_draw(campaign):
    for _ in range(3):
        build.written(campaign)
    order = [
        summary.pk for summary in summaries.unread(review.draw_spot_check(campaign.corpus, 0.95, 0.1, 1))
    ]
    assert len(order) == 6 and order != sorted(order)


def test_a_campaigns_tiles_list_and_queue_hold_only_its_own_summaries(campaign, researcher):
    plan = campaigns.CampaignPlan("Second", "Write well.", POLICIES["default"], imported_pairs=True)
    second = campaigns.open_campaign(campaign.corpus, plan)
    listing = researcher.get(reverse("campaigns", args=[campaign.corpus_id])).text
    assert ">Preparing<" in listing and ">Draft<" not in listing
    work.set_open(second.pool, True)
    second.pool.refresh_from_db()
    build.written(campaign, ("flag", "pass"), score=5)
    held = build.written(second, ("flag", "pass")).summaries.get(which=1)
    build.written(second)

    address = reverse("summaries", args=[campaign.corpus_id], query={"campaign": second.pk})
    page = researcher.get(address)
    assert (page.context["verdicts"]["accept"], page.context["page"].paginator.count) == (3, 4)
    assert f"campaign={second.pk}&amp;verdict=accept" in page.text
    queue = BeautifulSoup(page.text, "html.parser").find("a", string=re.compile("Start reviewing"))["href"]
    first = researcher.get(queue, follow=True)
    assert (first.context["summary"], first.context["list_address"]) == (held, address)
    last = researcher.post(first.wsgi_request.get_full_path(), {"decision": "accept"}, follow=True)
    assert last.wsgi_request.get_full_path() == address and "the last one" in last.text
