"""Picking and naming what the results show, the table for a paper, and the researcher's own metrics."""

import csv
import io

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.actions.study_imports import import_study
from annotate.designs import PRESETS
from annotate.models import Candidate, Role
from annotate.queries.results import slices
from ctrlsum.stats import analyze
from ctrlsum.stats.simulation import Simulation
from tests import build, samples
from tests.latex import problems_in_a_paper
from tests.pages import PageClient
from tests.shared import shared_file

SYSTEMS = ["lead", "bart", "gpt", "human"]


@pytest.fixture
def study(tmp_path):
    rows = [["id", "article", "system", "summary", "rater", "panel", "criterion", "score"]]
    for seed, (panel, criterion) in enumerate(
        [("expert", "Fluency"), ("expert", "Coherence"), ("crowd", "Fluency")]
    ):
        for r in Simulation(raters=3, items=25, means=(2, 3, 3.1, 4.2), taste_sd=0.3).ratings(seed):
            system = SYSTEMS[int(r.system)]
            text = [r.item, f"Article {r.item}.", system, f"By {system} on {r.item}."]
            rows.append([*text, panel + r.rater, panel, criterion, r.score])
    return import_study(samples.write_csv(tmp_path / "ratings.csv", rows), "news", "My Study")


def page_of(client, study, query=""):
    return BeautifulSoup(client.get(reverse("results", args=[study.pk]) + query).text, "html.parser")


def rows_of(page, name):
    table = page.select_one(f"[data-table={name}]")
    return [[" ".join(cell.text.split()) for cell in row.select("th, td")] for row in table.select("tr")]


def link(page, name):
    return page.select_one(f'a[href*="/{name}"]')["href"]


def viewer_of(study):
    viewer = User.objects.create_user("viewer")
    study.corpus.project.members.create(user=viewer, role=Role.VIEWER)
    client = PageClient()
    client.force_login(viewer)
    return client


CHOICES = "?test=panel&systems=0&systems=1&systems=3&s1=BART_%26+co&panels=0&baseline=0&c0=Fluent"


def test_the_page_leads_with_the_answer_and_folds_the_diagnostics(researcher, study):
    page = page_of(researcher, study)
    assert page.select_one("[data-finding]").text.startswith("human (")
    headings = [heading.text for heading in page.select(".answer h3")][:3]
    assert [heading.split(",")[0] for heading in headings] == [
        "Would other raters",
        "Would these raters",
        "What to do next",
    ]
    assert all(
        table.find_parent("details") for table in page.select("[data-table=alphas], [data-table=raters]")
    )
    assert "Fluency and coherence were each rated on a numeric scale." in page.select_one("#methods").text


def test_the_table_the_plot_and_the_sentence_follow_the_choices(researcher, study):
    assert study.systems == SYSTEMS
    page = page_of(researcher, study, CHOICES)
    header, *rows = rows_of(page, "paper")
    assert header == ["System", "Fluent", "Coherence"]
    assert [row[0] for row in rows] == ["human", "BART_& co", "lead"]
    (part,) = (p for p in slices(study) if (p.panel, p.criterion.name) == ("expert", "Fluency"))
    human = analyze([rating for rating in part.ratings if rating.system != "gpt"]).systems["human"]
    assert rows[0][1] == f"{human.mean:.2f} [{human.low_panel:.2f}, {human.high_panel:.2f}] *"
    assert "human and BART_& co were significantly better" in page.select_one("[data-finding]").text
    latex = researcher.get(link(page, "tables/paper.tex")).text
    assert r"BART\_\& co" in latex and "gpt" not in latex and r"\label{tab:my-study}" in latex
    assert "Expert raters. " in latex and "3 of the 4 systems" in latex
    plot = researcher.get(link(page, "plots/ranking.svg")).text
    assert "BART_&amp; co" in plot and "gpt" not in plot
    methods = page.select_one("#methods").text
    assert "Only the expert raters are reported" in methods and "Holm" in methods and "Shaffer" not in methods
    for anchor in page.select(f'a[href^="/studies/{study.pk}/"]'):
        if "/plots/" not in anchor["href"]:
            assert researcher.get(anchor["href"]).status_code == 200, anchor["href"]


def test_kept_choices_open_the_page_but_change_no_download_that_does_not_name_them(researcher, study):
    url = reverse("results", args=[study.pk])
    chosen = page_of(researcher, study, CHOICES)
    researcher.post(url, {"keep": chosen.select_one("[name=keep]")["value"]}, page=url + CHOICES)
    viewer = viewer_of(study)
    again = page_of(viewer, study)
    assert rows_of(again, "paper") == rows_of(chosen, "paper")
    assert len(rows_of(page_of(viewer, study, again.select_one("#left-out a")["href"]), "paper")) == 5
    assert "gpt" in viewer.get(reverse("table", args=[study.pk, "paper", "csv"])).text
    assert viewer.forge(url, {"keep": "test=welch"}).status_code == 403


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("?test=raters&s0=gpt", "Two systems would be named “gpt”"),
        ("?test=raters&systems=1&systems=2&baseline=0", "baseline must be one of"),
        ("?test=raters&ticked=1&criteria=0&panels=0", "Tick at least one of the systems"),
        ("?test=raters&systems=9", "not one of the available choices"),
    ],
)
def test_choices_that_cannot_hold_are_named(researcher, study, query, message):
    page = page_of(researcher, study, query)
    assert message in page.select_one("[role=alert]:not([hidden])").text and len(rows_of(page, "paper")) == 5
    assert researcher.get(reverse("table", args=[study.pk, "paper", "tex"]) + query).status_code == 400


def test_only_an_owner_sees_raters_names_and_no_download_has_them(researcher, tmp_path):
    study = build.study(tmp_path)
    for rater in build.invite(study, 2):
        build.rate_all(rater)
    page = page_of(researcher, study)
    assert sorted(row[0].split(" (")[0] for row in rows_of(page, "raters")[1:]) == ["Rater 0", "Rater 1"]
    assert "Rater 0" not in researcher.get(link(page, "tables/raters.csv")).text
    assert "Rater 0" not in page_of(viewer_of(study), study).text


def upload(researcher, study, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    file = SimpleUploadedFile("metrics.csv", text.getvalue().encode())
    return researcher.post(reverse("results", args=[study.pk]), {"file": file}, follow=True).text


def test_own_metrics_are_columns_added_to_the_raw_ratings(researcher, study):
    header, *rows = csv.reader(io.StringIO(researcher.get(reverse("ratings", args=[study.pk, "csv"])).text))
    system = header.index("system")
    rows = [[*row, SYSTEMS.index(row[system]), "a remark"] for row in rows]
    assert "Stored Order (100 summaries)." in upload(researcher, study, [[*header, "Order", "Remark"], *rows])
    build.run_jobs("score_study")
    found = {tuple(row[:2]): row[2:] for row in rows_of(page_of(researcher, study), "metrics")}
    assert found["Yours: Order", "summary"][0] == "100" and float(found["Yours: Order", "system"][1]) > 0.8
    assert ("Length in words", "summary") in found

    before = list(Candidate.objects.values_list("metrics"))
    assert "no summary by" in upload(
        researcher, study, [["item", "system", "m"], [1, "gpt", 1], [1, "t5", 2]]
    )
    assert "must be a number" in upload(
        researcher, study, [["item", "system", "m"], [1, "gpt", 1], [2, "gpt", "x"]]
    )
    assert list(Candidate.objects.values_list("metrics")) == before
    upload(researcher, study, [["Item", "Model", "m"], [1, "GPT", 0.5]])
    names = {name for (metrics,) in Candidate.objects.values_list("metrics") for name in metrics}
    assert {name for name in names if name.startswith("Yours")} == {"Yours: m"}


def test_every_designs_main_table_fits_a_two_column_paper(researcher, tmp_path):
    tables = []
    for design in (name for name, design in PRESETS.items() if design.criteria[0].kind.compares_systems):
        study = build.study(tmp_path, design, ["facebook/bart-large-cnn,beams=8", "lead_3"], items=4)
        for rater in build.invite(study, 3):
            build.rate_all(rater)
        tables.append(researcher.get(reverse("table", args=[study.pk, "paper", "tex"])).text)
    assert len(tables) >= 5 and all(r"\textbf" in table for table in tables)
    assert problems_in_a_paper(tmp_path, tables) == []


@pytest.mark.drill
def test_summevals_main_table_fits_a_two_column_paper(researcher, tmp_path):
    ratings, articles = (shared_file(f"ratings/summeval_{name}.jsonl") for name in ("ratings", "articles"))
    study = import_study(ratings, "summeval", "SummEval", articles)
    url = reverse("table", args=[study.pk, "paper", "tex"])
    tables = [researcher.get(url + query).text for query in ("", "?test=panel&panels=0")]
    assert [table.count(r"\textbf") >= columns for table, columns in zip(tables, (8, 4), strict=True)] == [
        True
    ] * 2
    assert problems_in_a_paper(tmp_path, tables) == []


def test_a_stale_tab_does_not_overwrite_kept_choices(researcher, study):
    url = reverse("results", args=[study.pk])
    first, second = (researcher.get(f"{url}?test={test}") for test in ("panel", "welch"))
    researcher.post(url, {"keep": "test=panel"}, page=first)
    refused = researcher.post(url, {"keep": "test=welch"}, page=second, follow=True)
    study.refresh_from_db()
    assert study.presentation == "test=panel" and "so yours were not" in refused.text
    researcher.post(url, {"keep": "test=welch"}, page=refused)
    study.refresh_from_db()
    assert study.presentation == "test=welch"
