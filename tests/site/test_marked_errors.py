"""Studies of marked errors, of sentences and of mixed kinds, from a rater's answers to the results."""

import html
import json
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from annotate.actions import erasure, projects, rating
from annotate.actions.study_imports import import_study
from annotate.designs import PRESETS, Criterion, Design, Page, Sheet
from annotate.formats.files import BadFile
from annotate.formats.ratings import read_ratings_table
from annotate.formats.tables import Mapped
from annotate.models import Answer, Candidate, Rating
from annotate.queries.marked_texts import marked_summaries
from annotate.queries.presentation import Presentation
from annotate.queries.raters import records
from annotate.queries.ratings import raw_rows
from annotate.queries.results import slices
from tests import build
from tests.latex import problems_in_a_paper
from tests.shared import shared_file
from tests.site.test_spreadsheet import download, upload

CRITERIA = (
    Criterion("Errors", "Which words?", "marks", settings={"categories": ["made up", "<b>50% & $"]}),
    Criterion("Support", "Supported?", "support"),
    Criterion("Fluency", "Fluent?", anchors=("No", "So-so", "Yes")),
    Criterion("Why", "Why?", "reason"),
    Criterion("Remarks", "Anything else?", "screen_reason", settings={"required": True}),
)
MIXED = Design("custom", "Mixed", "", "Rate.", (Page(CRITERIA),))
GOOD, BAD = "Rain fell. It stopped.", "- 👩‍👩‍👧 Cafe\u0301 שלום shut.\r\nSnow fell. "


def mixed_study(folder, design=MIXED, **options):
    study = build.study(folder, design, **options)
    Candidate.objects.filter(system="alpha").update(text=GOOD)
    Candidate.objects.filter(system="beta").update(text=BAD)
    return study


def answers(sheet):
    given = {"5": "Fine <i>overall</i>."}
    for position, text in enumerate(sheet.texts, 1):
        marks = "made up: שלום => [0-3]; <b>50% & $: Snow" if text == BAD else "made up: [0-1]"
        row = ("none", "none", 3, "") if text == GOOD else (marks, "1", 1, "It did not snow.")
        given |= {f"{number}-{position}": answer for number, answer in enumerate(row, 1)}
    return given


def rated(folder, **options):
    study = mixed_study(folder, **options)
    for rater in build.invite(study, 3):
        build.rate_all(rater, answers)
    return study


def essentials(study):
    names = ("item", "system", "summary", "criterion", "scale", "score", "marks", "reason")
    return sorted((tuple(row[name] for name in names) for row in raw_rows(study)), key=repr)


def test_a_mixed_screen_is_answered_alike_on_the_page_and_in_a_spreadsheet(tmp_path, client):
    study = mixed_study(tmp_path, items=1)
    on_the_page, offline = build.invite(study, 2)
    lease = rating.next_lease(on_the_page)
    path, page = reverse("answer", args=[on_the_page.key, lease.pk]), on_the_page.get_absolute_url()
    given = answers(build.sheet(lease))
    refused = client.post(path, given | {"5": " "}, page=page)
    assert "Give your reason" in refused.text and "It did not snow." in refused.text
    assert client.post(path, given, page=page).status_code == 302

    book = download(client, offline)
    given = answers(build.sheet(offline.leases.get()))
    for position, row in enumerate(book["Part 1"].iter_rows(min_row=2), 1):
        assert row[4].value.startswith("[1] ") and "\n[2] " in row[4].value
        assert row[6].number_format == "@"
        for number in range(1, 5):
            row[4 + number].value = given[f"{number}-{position}"]
    book["Part 1"]["J3"] = given["5"]
    kept, book["Part 1"]["F2"] = book["Part 1"]["F2"].value, "made up: hail"
    assert "Part 1!F2: “hail” is not in the summary" in upload(client, offline, book).text
    book["Part 1"]["F2"] = kept
    assert "Screens stored: 1." in upload(client, offline, book).text

    rows = essentials(study)
    assert rows[::2] == rows[1::2]
    scores = {(system, criterion): score for _, system, _, criterion, _, score, _, _ in rows}
    assert scores == {
        **{("alpha", "Errors"): 0, ("alpha", "Support"): 100, ("alpha", "Fluency"): 3},
        **{("beta", "Errors"): 2, ("beta", "Support"): 50, ("beta", "Fluency"): 1},
        **{("beta", "Why"): None, (None, "Remarks"): None},
    }
    marks = next(json.loads(row[6]) for row in rows if row[1] == "beta" and row[3] == "Errors")
    assert [BAD[mark["start"] : mark["end"]] for mark in marks] == ["שלום", "Snow"]


@pytest.mark.drill
def test_each_kind_has_its_results_and_all_their_downloads_work(tmp_path, researcher, user, client):
    study = rated(tmp_path, items=3)
    url = reverse("results", args=[study.pk])
    pages = [researcher.get(f"{url}?pooled=1&criterion={index}").text for index in range(5)]
    errors, support, _, why, remarks = (" ".join(page.split()) for page in pages)
    assert not any("<b>50%" in page or "<i>" in page for page in pages)
    assert "alpha (0.00) was unanimously rated better than beta (2.00)" in errors and "beta (40.00)" in errors
    assert "giving it a category (made up or &lt;b&gt;50% &amp; $)" in errors
    assert "each word was marked (Krippendorff&#x27;s nominal alpha) was 1.00" in errors
    assert "Wholly supported" in support
    assert why.count("It did not snow.") == 9 and "Fluency: 1" in why
    assert remarks.count("Fine &lt;i&gt;overall") == 9 and "Fluency of alpha: 3" in remarks
    header = BeautifulSoup(errors, "html.parser").select("[data-table=paper] th")
    assert [cell.text.strip() for cell in header] == ["System", "Errors", "Support", "Fluency"]
    links = re.findall(rf'href="(/studies/{study.pk}/[^"]+)"', errors + support + why)
    for link in {html.unescape(link) for link in links if ".pdf" not in link}:
        assert researcher.get(link).status_code == 200, link

    token = {"Authorization": f"Bearer {projects.make_token(user.memberships.get(), 'script')}"}
    results = client.get(f"/api/studies/{study.pk}/results", headers=token).json()
    assert {each["criterion"] for each in results} == {"Errors", "Support", "Fluency"}
    assert results[0]["categories"]["made up"]["per_100_words"]["systems"]["beta"]["mean"] == 20


def test_the_view_shows_each_raters_marks_that_count(tmp_path, researcher):
    study = rated(tmp_path)
    url = reverse("marks", args=[study.pk])
    page = BeautifulSoup(researcher.get(url + "?item=2").content, "html.parser")
    assert [(mark.text, mark["title"]) for mark in page.select("[data-marked] mark")] == [
        ("שלום", "Marked by 3 of 3"),
        ("Snow", "Marked by 3 of 3"),
    ]
    assert page.text.count("No errors") == 3
    assert page.text.count(f"Evidence: {study.items.get(number=2).source[:3]}") == 3
    assert "Item 9 has no answer" in researcher.get(url + "?item=9").text
    assert "Snow" not in researcher.get(url + "?systems=0").text.split("The source")[0]


def test_summaries_that_differ_in_spacing_are_marked_apart(tmp_path):
    study = build.study(tmp_path, "marks", items=1)
    Candidate.objects.filter(system="alpha").update(text="Snow fell today.")
    Candidate.objects.filter(system="beta").update(text="  Snow   fell today.")
    build.rate(build.invite(study)[0], lambda sheet: {q.name: "unsupported: fell" for q in sheet.questions})
    for row in raw_rows(study):
        (mark,) = json.loads(row["marks"])
        assert row["summary"][mark["start"] : mark["end"]] == "fell"


def test_hidden_checks_pass_over_reasons(tmp_path):
    study = mixed_study(tmp_path, check_every=1)
    build.rate_all(build.invite(study)[0], answers)
    (record,) = records(study)
    assert (str(record.degraded), str(record.repeats)) == ("1 of 1", "6 of 6")


def test_erasing_a_rater_erases_their_reasons(tmp_path, user):
    study = mixed_study(tmp_path)
    (rater,) = build.invite(study)
    build.rate_all(rater, answers)
    assert Rating.objects.filter(criterion="Why").exists()
    erasure.erase(rater.participant, user)
    assert not Rating.objects.exists() and not Answer.objects.exists()


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx"])
def test_our_own_export_imports_again(tmp_path, researcher, extension):
    study = rated(tmp_path)
    file = tmp_path / f"export.{extension}"
    file.write_bytes(researcher.get(reverse("ratings", args=[study.pk, extension])).content)
    again = import_study(file, "news", "Again")
    assert essentials(again) == essentials(study)
    assert again.systems in (["alpha", "beta"], ["beta", "alpha"])
    assert "Evidence:" in researcher.get(reverse("marks", args=[again.pk])).text


@pytest.mark.drill
def test_faithbench_is_uploaded_as_a_finished_study_that_shows_its_marks(tmp_path, researcher, user):
    path = shared_file("faithfulness/faithbench_dev.jsonl")
    with path.open("rb") as file:
        form = {"form": "NewCorpusForm", "name": "FaithBench", "project": user.memberships.get().project_id}
        preview = researcher.post("/", form | {"file": file})
    researcher.post(preview.url, {})
    study = import_study(Mapped(path), "FaithBench", "Again")
    assert study.name == "faithbench_dev" and study.pool.state == "closed" and len(study.systems) == 10

    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    wanted = {
        (row["id"], row["system"], row["summary"][span["start"] : span["end"]], span["start"])
        for row in rows
        for span in row["spans"]
    }
    stored = {
        (row["article_id"], row["system"], row["summary"][mark["start"] : mark["end"]], mark["start"])
        for row in raw_rows(study)
        for mark in json.loads(row["marks"])
    }
    assert stored == wanted
    assert len({(row["item"], row["system"]) for row in raw_rows(study)}) == len(rows)
    assert ">production</mark>" in researcher.get(reverse("marks", args=[study.pk])).text
    (part,) = slices(study)
    names = ("categories", "category-rates", "rate", "rate-differences", "spans")
    assert problems_in_a_paper(tmp_path, [part.report_table(name).latex() for name in names]) == []


def test_analyze_reads_fewer_errors_as_better_in_our_export(tmp_path, researcher):
    study = rated(tmp_path)
    (file := tmp_path / "export.csv").write_bytes(
        researcher.get(reverse("ratings", args=[study.pk, "csv"])).content
    )
    table = read_ratings_table(Mapped(file, {"criterion": "criterion"}), None)
    assert table.scales == {"Errors": "errors", "Support": "supported", "Fluency": "ordinal"}


@pytest.mark.parametrize(("asking", "small", "large"), [("marks", 0.1, 1), ("sentences", 3, 30)])
def test_the_planner_takes_a_difference_in_the_designs_own_unit(researcher, asking, small, large):
    pages = (
        researcher.get(reverse("planner"), {"asking": asking, "difference": each}) for each in (small, large)
    )
    weak, strong = (page.context["plan"].power for page in pages)
    assert weak < 0.2 and strong > 0.8


def test_a_right_answer_typed_as_words_reaches_the_script_as_offsets():
    page = PRESETS["marks"].pages[0]
    question = Sheet.of_exercise(page, page.practice).questions[0]
    start = question.text.index("900")
    assert f"any: [{start}-{start + 3}]" in question.kind.field(question, "any: 900")


def test_a_rater_who_meets_a_summary_twice_does_not_agree_with_themself(researcher, tmp_path):
    better = Criterion("Better", "Which is better?", "pair", settings={"pairs": "all"})
    criteria = better, Criterion("Errors", "What is wrong?", "marks"), Criterion("True", "Is it?", "support")
    design = replace(PRESETS["pair"], pages=(Page(criteria),))
    study = build.study(tmp_path, design, ("alpha", "beta", "gamma"), 1, raters_per_item=1)
    first_time = iter(["unsupported: [0-3]"] * 2)

    def answers(sheet):
        return build.any_answers(sheet) | {name: next(first_time, "none") for name in ("2-1", "2-2")}

    assert len(build.rate_all(build.invite(study)[0], answers)) == 3
    _, errors, sentences = (part.report for part in slices(study))
    assert errors.to_json()["span_agreement"]["word_f1"] is None
    assert sentences.to_json()["sentence_agreement"]["alpha"] is None
    shown = marked_summaries(study.items.get(), criteria[1], Presentation())
    assert sum(len(reading.marks) for summary in shown for reading in summary.readings) == 2
    (export := tmp_path / "export.csv").write_bytes(
        researcher.get(reverse("ratings", args=[study.pk, "csv"])).content
    )
    again = import_study(export, "news", "Again")
    assert [part.analysis.n_ratings for part in slices(again)] == [
        part.analysis.n_ratings for part in slices(study)[1:]
    ]
    with pytest.raises(BadFile, match="side-by-side answer"):
        read_ratings_table(Mapped(export, where=["criterion=Better"]), None)
