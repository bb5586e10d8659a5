"""Exports in every format, releases, and grids of trainings on them."""

import io
import json
import zipfile

import openpyxl
import pandas
import pytest
from django.urls import reverse

from annotate.actions.grids import Grid, start_grid
from annotate.actions.imports import ingest
from annotate.actions.releases import start_release
from annotate.errors import Refused
from annotate.handlers.training import _examples
from annotate.models import Experiment, Result, Summary, Training
from annotate.queries.curves import curves
from modelsvc import artifacts
from tests import build, samples

AWKWARD = '=1+1 café 😀\u2028"quoted"\nline\r_x0041_'


def released(corpus, **options):
    release = start_release(corpus, **options)
    build.run_jobs("release")
    release.refresh_from_db()
    return release


@pytest.fixture
def corpus(tmp_path):
    header, *rows = samples.newts_rows(3)
    rows[0][-1] = AWKWARD
    rows = [[*row, split] for row, split in zip(rows, ("train", "validation", "test"), strict=True)]
    ingest(samples.write_csv(tmp_path / "in.csv", [[*header, "split"], *rows]), "news")
    return ingest(samples.articles_file(tmp_path, 4), "news").corpus


def read(content, extension):
    if extension == "xlsx":
        header, *rows = openpyxl.load_workbook(io.BytesIO(content), data_only=True).active.values
        return pandas.DataFrame(rows, columns=header)
    readers = {"csv": pandas.read_csv, "parquet": pandas.read_parquet}
    return readers.get(extension, lambda file: pandas.DataFrame(map(json.loads, file)))(io.BytesIO(content))


def test_unchanged_data_gives_the_same_checksums_and_a_release_never_changes(corpus):
    first, second = released(corpus), released(corpus)
    files = [each.artifact.manifest["files"] for each in (first, second)]
    assert {name for name in files[0] if files[0][name] != files[1][name]} == {"README.md", "croissant.json"}
    Summary.objects.filter(which=1).update(verdict="reject")
    assert [each.artifact.manifest["summaries"] for each in (first, released(corpus))] == [6, 3]


def test_data_formats_keep_text_exact_and_a_spreadsheet_runs_no_formula(corpus, researcher):
    release = released(corpus)

    def fetch(name):
        return researcher.get(reverse("release_file", args=[release.pk, name])).getvalue()

    for extension in ("jsonl", "parquet"):
        assert read(fetch(f"summaries.{extension}"), extension).summary[1] == AWKWARD
    newts = read(fetch("newts.csv"), "csv")
    assert (
        list(newts) == ["Unnamed: 0", *samples.NEWTS_HEADER.split(",")[1:]] and newts.summary2[0] == AWKWARD
    )
    assert read(fetch("summaries.xlsx"), "xlsx").summary[1].startswith("=1+1 café 😀")
    assert zipfile.ZipFile(io.BytesIO(fetch("all.zip"))).read("newts.csv") == fetch("newts.csv")
    researcher.post(release.get_absolute_url(), {"withdraw": ""})
    assert researcher.get(reverse("release_file", args=[release.pk, "newts.csv"])).status_code == 404


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx"])
def test_three_raters_give_three_rows_with_three_pseudonyms(tmp_path, researcher, extension):
    study = build.study(tmp_path, items=1)
    for rater, score in zip(build.invite(study, 3), (1, 3, 5), strict=True):
        build.rate(rater, lambda sheet, score=score: {question.name: score for question in sheet.questions})
    downloads = [reverse("ratings", args=[study.pk, extension])]
    downloads += [reverse("release_file", args=[released(study.corpus).pk, f"ratings.{extension}"])] * (
        extension != "csv"
    )
    for url in downloads:
        content = researcher.get(url).getvalue()
        rows = read(content, extension).query("system == 'alpha' and criterion == 'Control Accuracy'")
        assert sorted(rows.score) == [1, 3, 5] and rows.rater.nunique() == 3 and b"Rater 0" not in content


def test_the_hub_and_croissant_libraries_open_a_release(corpus, tmp_path):
    import datasets
    import mlcroissant

    folder = artifacts.folder(released(corpus, licence="cc-by-4.0").artifact)
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert (
        loaded.num_rows == {"train": 2, "validation": 2, "test": 2}
        and loaded["train"][1]["summary"] == AWKWARD
    )
    assert len(list(mlcroissant.Dataset(folder / "croissant.json").records("summaries"))) == 6
    card = (folder / "README.md").read_text()
    assert "license: cc-by-4.0" in card and "| train | 1 | 2 |" in card and "- Accepted: 6" in card


def test_croissant_has_its_required_fields_with_or_without_the_researchers_word(corpus):
    def described(**given):
        return json.loads(
            (artifacts.folder(released(corpus, **given).artifact) / "croissant.json").read_text()
        )

    plain = described()
    assert plain["url"].endswith(f"/corpora/{corpus.pk}/releases/") and plain["license"].startswith(
        "https://"
    )
    assert plain["creator"] == [{"@type": "sc:Organization", "name": corpus.project.name}]
    assert plain["datePublished"] == f"{corpus.releases.get().created_at:%Y-%m-%d}"
    described(creator="First Author; Second Author", url="https://example.org/set")
    inherited = described()
    assert inherited["url"] == "https://example.org/set"
    assert [each["name"] for each in inherited["creator"]] == ["First Author", "Second Author"]
    with pytest.raises(Refused, match="must start with https"):
        described(url="example.org")


def test_article_text_can_be_left_out(corpus):
    release = released(corpus, with_text=False)
    for path in artifacts.folder(release.artifact).glob("*.[cj]s*"):
        assert samples.ARTICLES[0]["text"][:60] not in path.read_text()
    with pytest.raises(Refused, match="articles' text"):
        start_grid(release, Grid(["topic_id"]))


def test_copies_of_an_article_share_a_split(tmp_path):
    rows = [["id", "text", "split"], ["a", "One story.", "train"], ["b", "one  story", "test"]]
    report = ingest(samples.write_csv(tmp_path / "in.csv", rows), "news")
    assert {article.split for article in report.corpus.articles.all()} == {"train"}
    assert str(report).endswith("an earlier copy of their article: 1.")


def test_an_empty_release_says_why(tmp_path):
    campaign = build.campaign(tmp_path)
    build.written(campaign)
    Summary.objects.update(verdict="review")
    with pytest.raises(Refused, match="No summary is accepted yet"):
        start_release(campaign.corpus)


def test_a_grid_trains_each_cell_once_and_never_on_the_test_split(corpus):
    release, grid = released(corpus), Grid(["topic_id", "highlights", "cats"], ["a/bart", "b/t5"], [50, 100])
    experiment = start_grid(release, grid)
    assert experiment.systems[:3] == ["lead-3", "bart + Topic id · 50%", "bart + Topic id · 100%"]
    assert not start_grid(release, grid).job and Training.objects.count() == 10
    topical, generic = (
        list(_examples(Training.objects.filter(recipe__method=m)[0])) for m in grid.methods[:2]
    )
    assert [each.held_out for each in topical] == [False] * 2 + [True] * 2
    assert [each.reference for each in generic] == [article["reference"] for article in samples.ARTICLES[:2]]


def test_a_topic_experiment_has_focus_contrast_and_curves(corpus, researcher):
    release = released(corpus)
    experiment = start_grid(release, Grid([], systems=["lexrank"]))
    build.run_jobs("seed_topics", "experiment")
    lead, lexrank = experiment.results.all()
    assert 0 < lead.figures["topic_focus"]["value"] < 1
    # It gives both topics one summary, so what it gains on one it loses on the other.
    assert [lead.figures[name]["value"] for name in ("topic_contrast", "rouge1_gap")] == pytest.approx([0, 0])

    waiting = start_grid(release, Grid(["topic_id"], epochs=[1, 3]))
    for name, result in zip(waiting.systems[1:], (lead, lexrank), strict=True):
        Result.objects.filter(pk=result.pk).update(experiment=waiting, name=name)
    (points,) = curves(Experiment.objects.get(pk=waiting.pk), "epochs", "rouge1").values()
    assert points[3].value == lexrank.figures["rouge1"]["value"] and not curves(waiting, "share", "rouge1")
    url = waiting.get_absolute_url()
    assert "axis=epochs" in researcher.get(url).text
    assert b"<svg" in researcher.get(f"{url}figures.svg?task=topic&axis=epochs&metric=topic_focus").content
