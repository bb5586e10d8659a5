"""What would cost much is refused before it is worked on."""

import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import work
from annotate.models import Answer, Article
from ctrlsum.checks import Length
from ctrlsum.checks.limits import rough_tokens
from modelsvc.models import Job
from tests import build, costly, samples
from tests.site import own


@pytest.mark.parametrize("text", ["😀" * 5000, "漢" * 10_000, "word " * 2000], ids=["emoji", "Han", "words"])
def test_a_summary_of_too_many_tokens_is_kept_as_a_draft_but_not_checked(client, tmp_path, text):
    lease = work.claim(build.writer(build.campaign(tmp_path)))
    page = client.post(own.page_of(lease), {"summary1": text, "summary2": samples.GOOD[1]})
    assert "far longer than the task asks for" in page.text and text.strip() in page.text
    assert not Answer.objects.exists() and not Job.objects.filter(kind="check").exists()
    hints = client.forge(own.page_of(lease, "task_draft"), {"summary1": text, "revision": 9}).json()
    assert "far longer than the task asks for" in hints["marks"]["summary1"]["problem"]


@given(st.integers(1, 1000), st.sampled_from(["word, ", "Donaudampfschifffahrt ", "слово ", "漢"]))
def test_a_summary_of_the_length_asked_for_is_never_too_long(words, word):
    assert rough_tokens(word * words) <= Length("words", 1, words).most_tokens


def download(client, rater):
    return client.post(reverse("spreadsheet", args=[rater.key]), {"download": ""}).content


def test_a_raters_workbook_has_a_tighter_limit_than_a_researchers(client, tmp_path):
    (rater,) = build.invite(build.study(tmp_path))
    content = costly.with_row(download(client, rater), [b"<c/>" * 90_000], "xl/worksheets/sheet2.xml")
    data = {"form": "SpreadsheetForm", "file": SimpleUploadedFile("mine.xlsx", content)}
    page = client.post(reverse("spreadsheet", args=[rater.key]), data)
    assert page.status_code == 400 and "far more than a spreadsheet of this kind should" in page.text


def test_a_character_that_xml_cannot_hold_does_not_spoil_the_workbook(client, tmp_path):
    (rater,) = build.invite(build.study(tmp_path))
    Article.objects.update(text="Before \uffff after.")
    book = openpyxl.load_workbook(io.BytesIO(download(client, rater)))
    assert any("Before \ufffd after." in str(cell) for row in book["Part 1"].values for cell in row)


@pytest.mark.parametrize("encoding", ["application/x-www-form-urlencoded", "multipart"])
def test_a_form_of_3_mb_is_told_the_limit(client, tmp_path, encoding):
    lease = work.claim(build.writer(build.campaign(tmp_path)))
    if encoding == "multipart":
        page = client.forge(own.page_of(lease), {"summary1": "a" * 3 * 2**20})
    else:
        page = client.generic("POST", own.page_of(lease), "summary1=" + "a" * 3 * 2**20, encoding)
    assert page.status_code == 413 and "A form may have 2.5 MB" in page.text


def test_a_study_lists_its_raters_a_hundred_at_a_time(researcher, tmp_path):
    study = build.study(tmp_path)
    last = build.invite(study, 101)[-1]
    first_page = researcher.get(study.get_absolute_url()).text
    assert "1–100 of 101" in first_page and last.key not in first_page
    assert last.key in researcher.get(study.get_absolute_url() + "?page=2").text
