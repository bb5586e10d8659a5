"""A rater goes back to a screen. The history stays, the last answer counts, and checks give nothing away."""

import csv
import io
import json
import re
from datetime import datetime, timedelta

import openpyxl
import pyarrow.parquet
import pytest
from django.urls import reverse

from annotate.actions import corrections, raters, rating, work
from annotate.actions.releases import start_release
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Answer, Lease, Screen
from annotate.queries import datasets
from annotate.queries.corrections import MAX_ANSWERS
from annotate.queries.raters import records
from annotate.queries.ratings import counted, raw_rows
from tests import build
from tests.site.test_spreadsheet import download, fill, upload


@pytest.fixture
def study(tmp_path):
    return build.study(tmp_path, items=1, raters_per_item=1)


@pytest.fixture
def lease(study):
    """A screen on which its rater gave every summary a 1."""
    return build.rate(build.invite(study)[0])


def address(lease, route="correct"):
    return reverse(route, args=[lease.enrolment.key, lease.pk])


def all_at(lease, score):
    return {question.name: score for question in build.sheet(lease).questions}


def scores(study):
    return set(counted(study).values_list("value", flat=True))


def methods(researcher, study):
    return " ".join(researcher.get(reverse("datasheet", args=[study.pk])).text.split())


def test_the_last_answer_counts_and_the_history_stays(client, researcher, study, lease):
    assert "correct your answers" in client.get(lease.enrolment.get_absolute_url()).text
    page = client.get(reverse("sent", args=[lease.enrolment.key]) + "?last", follow=True)
    assert "Screen 1 is saved" in client.post(address(lease), all_at(lease, 4), page=page, follow=True).text
    assert scores(study) == {4} and counted(study).count() == 4
    rows = {(row["score"], row["status"], row["revision"]) for row in raw_rows(study, everything=True)}
    assert rows == {(1, "corrected", 1), (4, "counted", 2)}
    assert "changed 1 of their answers" in methods(researcher, study)


@pytest.mark.parametrize("design", PRESETS)
def test_any_kinds_answers_come_back_in_its_fields(tmp_path, client, design):
    lease = build.rate(build.invite(build.study(tmp_path, design, items=1))[0])
    assert client.post(address(lease), {"comment": "Still so"}).status_code == 302
    first, second = (answer.payload for answer in lease.answers.order_by("number"))
    assert second == {"answers": first["answers"], "comment": "Still so"}


def test_a_stale_tab_or_a_repeated_form_never_undoes_a_correction(client, study):
    (rater,) = build.invite(study)
    lease = rating.next_lease(rater)
    first = client.fill(address(lease, "answer"), all_at(lease, 1), page=rater.get_absolute_url())
    client.forge(address(lease, "answer"), first)
    stale, second = client.get(address(lease)), client.fill(address(lease), all_at(lease, 2))
    assert [client.forge(address(lease), second).status_code for _ in range(2)] == [302, 302]
    client.post(address(lease), all_at(lease, 3))

    assert "stays 3, not 1" in client.forge(address(lease, "answer"), first).text
    assert "stays 3, not 1" in client.forge(address(lease, "answer"), first | {"number": 4}).text
    assert client.forge(address(lease), second).status_code == 409
    refusal = client.post(address(lease), all_at(lease, 5), page=stale)
    assert "Control Accuracy of summary 1: 3" in refusal.text
    assert scores(study) == {3} and Answer.objects.count() == 3

    client.post(address(lease), page=refusal)
    assert scores(study) == {5}


def test_an_old_spreadsheet_does_not_undo_a_correction(client, study):
    (rater,) = build.invite(study)
    book = fill(download(client, rater), "ordinal")
    upload(client, rater, book)
    client.post(address(rater.leases.get()), {"broken": "", "comment": "Cut off"})
    assert "you have since reported" in upload(client, rater, book).text and not scores(study)


def test_a_report_can_be_made_and_withdrawn(client, researcher, study, lease):
    client.post(address(lease), {"broken": "", "comment": "Cut off"})
    assert not scores(study) and study.pool.slots.get().free
    assert "reported 1 screen" in methods(researcher, study)
    client.post(address(lease), all_at(lease, 2))
    assert scores(study) == {2} and not study.pool.slots.get().free
    assert "reported 1 screen" not in methods(researcher, study)


def test_a_report_withdrawn_too_late_is_kept_and_said_not_to_count(client, study, lease):
    client.post(address(lease), {"broken": "", "comment": "Cut off"})
    build.rate(build.invite(study)[0])
    assert "stays out of the results" in client.post(address(lease), all_at(lease, 2), follow=True).text
    assert scores(study) == {1}


@pytest.mark.parametrize("change", ["closed", "excluded"])
def test_an_answer_is_final_once_the_study_closes_or_the_rater_is_out(client, study, lease, user, change):
    tab = client.get(address(lease))
    if change == "closed":
        work.set_open(study.pool, False)
    else:
        raters.set_excluded(lease.enrolment, user, True, "")
    assert "was not stored" in client.post(address(lease), all_at(lease, 2), page=tab).text
    assert "<form" not in client.get(address(lease)).text and Answer.objects.count() == 1


def test_nobody_corrects_anothers_screen_or_corrects_without_end(client, study, lease):
    (other,) = build.invite(study)
    assert client.get(reverse("correct", args=[other.key, lease.pk])).status_code == 404
    sheet = build.sheet(lease)
    for number in range(2, MAX_ANSWERS + 1):
        corrections.correct(lease, sheet, all_at(lease, 2), str(number), number)
    with pytest.raises(Refused, match="at most"):
        corrections.correct(lease, sheet, all_at(lease, 3), "", MAX_ANSWERS + 1)


def test_a_hidden_check_is_corrected_like_any_other_screen(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path, items=3, check_every=1))
    leases = build.rate_all(rater)[1:-1]
    assert {lease.unit.screen.role for lease in leases} == set(Screen.Role)

    def outline(response):
        """The page without its numbers and the texts to rate."""
        text = re.sub(r'<(p|strong) [^>]*dir="auto">.*?</\1>', "", response.text, flags=re.DOTALL)
        return re.sub(r"\d+", "", text)

    assert len({outline(client.get(address(lease))) for lease in leases}) == 1
    replies = [client.post(address(lease), all_at(lease, 2), follow=True) for lease in leases]
    assert all("is saved" in reply.text and "stays out" not in reply.text for reply in replies)


def test_correcting_neither_mends_a_check_nor_helps_with_a_repeat(tmp_path, client):
    study = build.study(tmp_path, items=2, check_every=1)
    mender, copier = build.invite(study, 2)
    given = iter([5, 5, 5, 1])
    leases = build.rate_all(mender, lambda sheet: dict.fromkeys(build.any_answers(sheet), next(given)))
    for lease in leases:
        client.post(address(lease), all_at(lease, 1))

    *_, original = (build.rate(copier) for _ in range(3))
    assert rating.next_lease(copier).unit.screen.role == Screen.Role.REPEAT
    client.get(address(original))
    build.rate(copier)

    of_mender, of_copier = records(study)
    assert (str(of_mender.degraded), str(of_mender.repeats), of_mender.set_aside) == (
        "0 of 1",
        "0 of 4",
        set(),
    )
    assert (of_copier.repeats.asked, len(of_copier.set_aside)) == (0, 1)


def test_a_rater_cannot_choose_the_screen_that_is_repeated(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path, items=3, check_every=2))
    oldest, _ = build.rate(rater), build.rate(rater)
    client.post(address(oldest), {"broken": "", "comment": "For now"})
    assert rating.next_lease(rater).unit.screen.item == oldest.unit.screen.item


def test_a_release_keeps_the_answers_that_stood_when_it_was_asked_for(client, study, lease):
    release = start_release(study.corpus)
    client.post(address(lease), all_at(lease, 4) | {"comment": "Later"})
    build.run_jobs("release")
    release.refresh_from_db()
    rows = datasets.frozen(release, "ratings")
    assert {(row["score"], row["revision"], row["comment"]) for row in rows} == {(1, 1, "")}


def read_rows(content, extension):
    if extension == "csv":
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    if extension == "jsonl":
        return [json.loads(line) for line in content.splitlines()]
    if extension == "parquet":
        return pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()
    header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx"])
def test_times_and_comments_follow_the_first_releases_columns(client, researcher, study, lease, extension):
    Lease.objects.update(created_at=Answer.objects.get().created_at - timedelta(seconds=42))
    client.post(address(lease), {"comment": "=1+1, “ok”\nreally"})
    row = read_rows(researcher.get(reverse("ratings", args=[study.pk, extension])).content, extension)[0]
    old = (
        "item article_id control value group rater panel system position criterion score summary scale status"
    )
    if extension != "csv":
        old = "study " + old.replace("article_id", "article_id split")
    expected = f"{old} provenance dealt_at answered_at seconds revision comment".split()
    assert list(row)[: len(expected)] == expected
    assert (float(row["seconds"]), int(row["revision"])) == (42, 2)
    assert row["comment"] == ("'" if extension == "csv" else "") + "=1+1, “ok”\nreally"
    sent = Answer.objects.get(number=2).created_at
    assert datetime.fromisoformat(row["answered_at"]) == sent.replace(microsecond=0)
