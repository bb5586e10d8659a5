"""Raters see positions only, in an order that is balanced, stable and exported. For every design."""

import io
import zipfile
from collections import Counter

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import raters, rating, studies
from annotate.designs import PRESETS, Criterion, Design, Page
from annotate.designs.order import balanced_order
from annotate.models import Candidate, Study, System
from annotate.queries.offers import LEAD, WRITERS
from annotate.queries.ratings import raw_rows
from tests import build

CUSTOM = Design(
    "custom", "Own", "", "Rate.", (Page((Criterion("Tone", "Is it calm?", anchors=("No", "A bit", "Yes")),)),)
)
DESIGNS = pytest.mark.parametrize("design", [*PRESETS, CUSTOM], ids=[*PRESETS, "custom"])
OF_TWO_SYSTEMS = [key for key in PRESETS if key not in ("purpose", "best_worst")]
COMPARING = pytest.mark.parametrize("design", [*OF_TWO_SYSTEMS, CUSTOM])


@DESIGNS
def test_no_system_name_or_id_reaches_a_rater(tmp_path, client, design):
    build.ingest(build.samples.articles_file(tmp_path), "news").corpus.systems.create(
        pk=8_675_309, name="CANARY"
    )
    study = build.study(tmp_path, design, ("CANARY", "other"), practice=True, check_every=1)
    Study.objects.update(name="CANARY against the rest")
    for index, candidate in enumerate(Candidate.objects.all()):
        Candidate.objects.filter(pk=candidate.pk).update(id=5_550_000 + index)
    (rater,) = build.invite(study)
    link = rater.get_absolute_url()
    responses = [client.get(link)]
    for step in range(sum(bool(page.practice) for page in study.design.pages)):
        url = reverse("practice", args=[rater.key, step])
        responses += [page := client.get(url), client.post(url, build.any_answers(page.context["sheet"]))]
    book = client.post(reverse("spreadsheet", args=[rater.key]), {"download": ""})
    while "lease" in (page := client.get(link + "?start")).context:
        lease = page.context["lease"]
        url = reverse("answer", args=[rater.key, lease.pk])
        responses += [
            page,
            client.forge(url + "draft/", {"number": 1, "revision": 1}),
            client.forge(url, {"1-1": 99}),
        ]
        responses += [client.post(url, build.any_answers(page.context["sheet"]))]
    assert "You have finished" in page.text
    archive = zipfile.ZipFile(io.BytesIO(book.content))
    seen = [str(book.headers), *(archive.read(name).decode() for name in archive.namelist())]
    seen += [f"{r.request['PATH_INFO']} {r.headers} {r.text}" for r in [*responses, page]]
    for secret in ("CANARY", str(System.objects.get(name="CANARY").pk), "555000", "unimportant", "degraded"):
        assert not any(secret in text for text in seen), secret


@pytest.mark.drill
@COMPARING
@pytest.mark.parametrize(("people", "items"), [(1, 20), (20, 1)])
def test_twenty_assignments_of_two_systems_are_balanced_stable_and_exported(tmp_path, design, people, items):
    study = build.study(tmp_path, design, items=items, raters_per_item=people)
    shown = {}
    for rater in build.invite(study, people):
        for _ in range(items):
            sheet = build.sheet(rating.next_lease(rater))
            lease = build.rate(rater)
            assert build.sheet(lease) == sheet
            shown[rater.participant.pseudonym, lease.unit.screen.item.number] = sheet.texts
    rows = [row for row in raw_rows(study) if row["criterion"] == study.design.criteria[0].name]
    assert Counter(row["position"] for row in rows if row["system"] == "alpha") == {1: 10, 2: 10}
    assert all(shown[row["rater"], row["item"]][row["position"] - 1] == row["summary"] for row in rows)


@given(st.integers(1, 9), st.integers(0, 10**6), st.integers(0, 50), st.integers(0, 20))
def test_every_system_takes_every_position_once_a_block(count, seed, rater, block):
    by_screen = [balanced_order(count, seed, rater, block * count + step) for step in range(count)]
    by_rater = [balanced_order(count, seed, rater + step, block) for step in range(count)]
    for square in (by_screen, by_rater):
        assert all(sorted(line) == list(range(count)) for line in [*square, *zip(*square, strict=True)])


def test_nobody_rates_their_own_writing(tmp_path, client):
    campaign = build.campaign(tmp_path)
    lease = client.post(reverse("join", args=[campaign.pool.key]), follow=True).context["lease"]
    build.written(campaign, lease=lease)
    plan = studies.StudyPlan("Own", PRESETS["control"], [WRITERS, LEAD], practice=False)
    study = build.opened(studies.create_study(campaign.corpus, plan))
    by_pseudonym, same_browser, stranger = raters.invite(
        study, [lease.enrolment.participant.pseudonym, "A", "B"]
    )
    assert rating.next_lease(by_pseudonym) is None
    assert "lease" not in client.get(same_browser.get_absolute_url() + "?start").context
    assert rating.next_lease(stranger)
