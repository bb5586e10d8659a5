"""What pilots and results say about themselves, and to whom."""

import importlib
import re

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.urls import reverse

from annotate.actions import rating, studies, work, writing
from annotate.actions.erasure import erase
from annotate.designs import PRESETS
from annotate.models import Enrolment, Inputs, Role, Summary
from annotate.queries import offers
from annotate.queries.pilots import pilot_report
from ctrlsum.checks import POLICIES, Finding
from tests import build
from tests.pages import PageClient


@pytest.fixture
def pilot(tmp_path):
    """The filters accept three summaries of four. Two experts accept the three that start with "Good"."""
    campaign = build.campaign(tmp_path, articles=2)
    build.written(campaign, ("pass", "flag"), ["Good one.", "Good two."])
    build.written(campaign, ("pass", "pass"), ["Good three.", "Bad one."])
    study = build.opened(studies.create_pilot(campaign.corpus, size=10, experts=2, seed=0))
    for expert in build.invite(study, 2):
        build.rate_all(expert, lambda sheet: {"1-1": int(sheet.texts[0].startswith("Good"))})
    return study


def audit_again(text):
    finding = Finding("entities", "fail", "Check the names.", (), 99)
    writing.store_findings(Summary.objects.get(text=text), [finding], POLICIES["default"])


def results(client, study):
    return client.get(reverse("results", args=[study.pk])).text


def test_a_second_audit_leaves_a_pilot_as_it_was(pilot):
    audit_again("Bad one.")
    assert pilot_report(pilot).majority.share == 0.5
    assert pilot_report(pilot, POLICIES["default"]).majority.share == 0.5


def test_an_older_pilot_is_fixed_on_upgrading_and_says_if_it_was_audited_again(pilot, researcher):
    audit_again("Bad one.")
    Inputs.objects.all().delete()
    importlib.import_module("annotate.migrations.0004_inputs").fix_pilots(apps, None)
    audit_again("Good one.")
    assert pilot_report(pilot).majority.share == 0.75
    assert re.search(r"had checked\s+1 of its summaries again", results(researcher, pilot))


def test_a_pilot_has_a_datasheet_and_tables_too(pilot, researcher):
    sheet = researcher.get(reverse("datasheet", args=[pilot.pk])).text
    assert (
        "4 items on 2 articles was drawn at random (seed 0) from the 4 that the filters had checked" in sheet
    )
    assert "Acceptable" in researcher.get(reverse("table", args=[pilot.pk, "systems", "md"])).text


def test_two_experts_of_one_name_are_two_votes(pilot):
    pilot.pool.enrolments.update(label="Kim")
    report = pilot_report(pilot)
    assert len(report.experts) == 2 and [len(case.votes) for case in report.disagreements] == [2, 2]


def test_a_viewer_reads_no_raters_name_on_any_page_of_results_or_in_any_download(pilot, researcher, tmp_path):
    study = build.study(tmp_path)
    for rater in build.invite(study, 2):
        build.rate_all(rater)
    pilot.pool.project.members.create(user=(guest := User.objects.create_user("guest")), role=Role.VIEWER)
    viewer = PageClient()
    viewer.force_login(guest)
    assert "Rater 0" in results(researcher, pilot)
    for each in (pilot, study):
        page = results(viewer, each)
        assert Enrolment.objects.filter(pool=each.pool).first().participant.pseudonym in page
        links = set(re.findall(rf'href="(/studies/{each.pk}/[^"]+)"', page.replace("&amp;", "&")))
        texts = [viewer.get(link).content for link in links if not re.search(r"\.(svg|pdf)", link)]
        assert len(texts) > 5 and not any(b"Rater 0" in text for text in [page.encode(), *texts])


def test_a_closed_study_with_a_reported_screen_does_not_say_that_it_will_change(tmp_path, researcher):
    study = build.study(tmp_path, items=1, raters_per_item=2)
    scorer, reporter = build.invite(study, 2)
    build.rate(scorer)
    lease = rating.next_lease(reporter)
    rating.submit(lease, build.sheet(lease), None, "Empty")
    assert "these figures will change" in results(researcher, study)
    work.set_open(study.pool, False)
    page = results(researcher, study)
    closed = "The study is closed, and its results hold 1 of the 2 answers wanted."
    assert "will change" not in page and closed in page
    for name in ("paper", "systems"):
        latex = researcher.get(reverse("table", args=[study.pk, name, "tex"]) + "?pooled=1").text
        assert f"The groups of items are pooled. {closed}" in latex


def test_withdrawn_items_are_stated_and_leave_a_finished_study_finished(tmp_path, researcher, user):
    campaign = build.campaign(tmp_path, articles=2)
    gone = build.written(campaign, texts=["Secret one.", "Secret two."]).lease.enrolment.participant
    build.written(campaign)
    plan = studies.StudyPlan("Trial", PRESETS["control"], [offers.WRITERS], raters_per_item=1, check_every=0)
    study = build.opened(studies.create_study(campaign.corpus, plan))
    build.rate_all(build.invite(study)[0])
    erase(gone, user)
    page = results(researcher, study)
    sheet = researcher.get(reverse("datasheet", args=[study.pk])).text
    latex = researcher.get(reverse("table", args=[study.pk, "paper", "tex"])).text
    for text in (page, sheet, latex):
        assert "2 items were withdrawn, with their ratings" in text
    assert "judged 2 items" in page and "Each item was judged by 1 rater." in page
    assert "will change" not in page and "4, of which 2 rated and 2 withdrawn" in sheet
