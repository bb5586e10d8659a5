import io
import subprocess
import zipfile

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.designs import PRESETS
from annotate.models import Answer, Candidate
from annotate.queries.ratings import raw_rows
from tests import build
from tests.drills import mostly_drills
from tests.lab import PATIENCE, program

# For the kinds whose cells take typed text: an answer that finds fault.
TYPED = {"marks": "unsupported: [0-3]", "support": "1"}
BEST = {"ordinal": 5, "marks": 0, "support": 100}


def download(client, rater):
    response = client.post(reverse("spreadsheet", args=[rater.key]), {"download": ""})
    return openpyxl.load_workbook(io.BytesIO(response.content))


def upload(client, rater, book):
    file = io.BytesIO()
    book.save(file)
    data = {"form": "SpreadsheetForm", "file": SimpleUploadedFile("mine.xlsx", file.getvalue())}
    return client.post(reverse("spreadsheet", args=[rater.key]), data)


def fill(book, scale):
    """Favour the summary in position 1."""
    first, other = {"ordinal": (5, "2"), "binary": ("Yes", "no"), "rank": (1, 2.0)}.get(scale, ("X", None))
    if scale in TYPED:
        first, other = "none", TYPED[scale]
    for tab in book.worksheets[1:]:
        for row in tab.iter_rows(min_row=2):
            for cell in row[5:-1]:
                cell.value = first if row[1].value == 1 else other
                if scale == "best_worst":
                    cell.value = {1: "Best", 2: "worst"}.get(row[1].value)
    return book


@pytest.mark.parametrize("design", mostly_drills(PRESETS, quick=("control", "pair", "marks")))
def test_every_design_is_rated_in_a_spreadsheet_in_balanced_order(tmp_path, client, design):
    study = build.study(tmp_path, design, items=4)
    scale = study.design.scale
    for rater in build.invite(study, 3):
        book = fill(download(client, rater), scale)
        assert book["Part 1"].data_validations.count or scale in TYPED
        assert f"Screens stored: {4 * len(study.design.pages)}." in upload(client, rater, book).text
        assert "Screens stored: 0." in upload(client, rater, book).text
    rows = list(raw_rows(study))
    assert len({row["rater"] for row in rows}) == 3
    if scale == "sentence":
        assert [row["score"] for row in rows] == [1] * 12
    else:
        best = BEST.get(scale, 1)
        assert all((row["score"] == best) == (row["position"] == 1) for row in rows)
        assert sum(row["system"] == "alpha" and row["position"] == 1 for row in rows) == (
            len(rows) / len(study.systems) ** 2
        )


@pytest.mark.drill
@pytest.mark.parametrize("design", PRESETS)
def test_a_workbook_uploads_after_a_real_save_by_libreoffice(tmp_path, client, design):
    office = [program("soffice", "libreoffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    study = build.study(tmp_path, design, items=2)
    (rater,) = build.invite(study)
    fill(download(client, rater), study.design.scale).save(tmp_path / "mine.xlsx")
    # By way of its own format, so that nothing of the file that we wrote is passed through.
    for source, ending in ((tmp_path / "mine.xlsx", "ods"), (tmp_path / "saved/mine.ods", "xlsx")):
        command = [*office, "--headless", "--convert-to", ending, "--outdir", tmp_path / "saved", source]
        subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
    saved = tmp_path / "saved/mine.xlsx"
    assert b"LibreOffice" in zipfile.ZipFile(saved).read("docProps/app.xml")
    data = {"form": "SpreadsheetForm", "file": SimpleUploadedFile("mine.xlsx", saved.read_bytes())}
    page = client.post(reverse("spreadsheet", args=[rater.key]), data).text
    assert f"Screens stored: {2 * len(study.design.pages)}." in page
    best = BEST.get(study.design.scale, 1)
    rows = list(raw_rows(study))
    if study.design.scale == "sentence":
        assert [row["score"] for row in rows] == [1, 1]
    else:
        assert rows and all((row["score"] == best) == (row["position"] == 1) for row in rows)


def test_errors_are_named_by_cell_and_nothing_is_stored(tmp_path, client):
    rater, other = build.invite(build.study(tmp_path), 2)
    book = fill(download(client, rater), "ordinal")
    book["Part 1"]["F2"], book["Part 1"]["G5"] = 9, None
    page = upload(client, rater, book).text
    assert (
        "Part 1!F2: Control Accuracy needs an answer from 1 to 5" in page
        and "Part 1!G5: Control Relevance" in page
    )
    assert "none of your screens" in upload(client, other, book).text
    assert "none of your screens" in upload(client, rater, openpyxl.Workbook()).text
    assert not Answer.objects.exists()


def test_blank_screens_wait_for_later_and_a_title_row_does_no_harm(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path))
    tab = download(client, rater)["Part 1"]
    book = openpyxl.Workbook()
    rows = [list(row) for row in tab.values]
    rows[1][5:], rows[2][5:] = [3, 3, "Odd"], [4, 4, None]
    for row in [["My ratings"], rows[0], *reversed(rows[1:])]:
        book.active.append(row)
    assert "Screens stored: 1. Still to do in your spreadsheet: 1." in upload(client, rater, book).text
    assert Answer.objects.get().payload["comment"] == "Odd"


def test_a_summary_never_runs_as_a_formula(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path, items=1))
    Candidate.objects.filter(system="alpha").update(text="=1+1\x07")
    cells = [cell for cell in download(client, rater)["Part 1"]["E"] if cell.value.startswith("=")]
    assert [cell.data_type for cell in cells] == ["s"]


def test_a_comment_alone_reports_the_screen_whatever_characters_it_holds(tmp_path, client, researcher):
    study = build.study(tmp_path, items=1)
    (rater,) = build.invite(study)
    book = download(client, rater)
    book["Part 1"]["H2"] = "No text_xD800_ here"
    upload(client, rater, book)
    page = researcher.get(study.get_absolute_url()).text
    assert "Reported broken" in page and "No text here" in page


def test_a_damaged_workbook_with_a_long_name_is_refused_in_words(tmp_path, client):
    (rater,) = build.invite(build.study(tmp_path))
    whole, broken = io.BytesIO(), io.BytesIO()
    download(client, rater).save(whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(broken, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name)[: -900 if name.endswith("sheet2.xml") else None])
    data = {"form": "SpreadsheetForm", "file": SimpleUploadedFile("評" * 120 + ".xlsx", broken.getvalue())}
    response = client.post(reverse("spreadsheet", args=[rater.key]), data)
    assert response.status_code == 400 and "評.xlsx: it " in response.text
