"""`sumlab analyze` on several criteria, and with the researcher's own metrics."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from scipy.stats import spearmanr

from ctrlsum.stats import analyze
from ctrlsum.stats.simulation import Simulation
from tests.samples import write_csv

FLUENCY = Simulation(items=8, means=(2, 3, 4)).ratings(0)
COHERENCE = Simulation(items=8, means=(4, 3, 2)).ratings(1)


def run(*arguments):
    out = io.StringIO()
    call_command("analyze", *map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def metric(rating):
    return (int(rating.item) * 7 + int(rating.system) * 11) % 13


@pytest.fixture
def long_table(tmp_path):
    rows = [
        [r.item, r.rater, r.system, name, r.score, metric(r)]
        for name, ratings in (("Fluency", FLUENCY), ("Coherence", COHERENCE))
        for r in ratings
    ]
    return write_csv(
        tmp_path / "long.csv", [["item", "rater", "system", "aspect", "score", "my metric"], *rows]
    )


def test_every_criterion_in_one_run_from_a_long_or_a_wide_table(tmp_path, long_table):
    rows = [[a.item, a.rater, a.system, a.score, b.score] for a, b in zip(FLUENCY, COHERENCE, strict=True)]
    wide = write_csv(tmp_path / "wide.csv", [["item", "rater", "system", "Fluency", "Coherence"], *rows])
    from_long = json.loads(run(long_table, "--criterion", "aspect", "--ignore", "my metric", "--json"))
    assert from_long == json.loads(run(wide, "--score", "fluency", "--score", "coherence", "--json"))
    assert from_long["criteria"]["Coherence"]["pairs"] == analyze(COHERENCE).to_json()["pairs"]
    assert "System & Fluency & Coherence" in run(
        wide, "--score", "fluency", "--score", "coherence", "--latex"
    )


def test_criteria_are_never_pooled_unasked(long_table):
    with pytest.raises(CommandError, match="--criterion aspect"):
        run(long_table, "--ignore", "my metric")


def test_a_metric_column_is_correlated_with_each_criterion(long_table):
    found = json.loads(run(long_table, "--criterion", "aspect", "--metric", "My_Metric", "--json"))
    by_summary = found["criteria"]["Fluency"]["correlations"][0]
    scores = {}
    for rating in FLUENCY:
        scores.setdefault((rating.item, rating.system, metric(rating)), []).append(rating.score)
    expected = spearmanr([key[2] for key in scores], [sum(each) for each in scores.values()]).statistic
    assert (by_summary["metric"], by_summary["n"]) == ("my metric", 24)
    assert by_summary["spearman"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--metric", "rater"], "one value for each item and system"),
        (["--metric", "bleu"], "no column named 'bleu'"),
        (["--baseline", "lead"], "No system is named 'lead'"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused(long_table, options, message):
    with pytest.raises(CommandError, match=message):
        run(long_table, "--criterion", "aspect", "--ignore", "my metric", *options)


def test_each_criterion_has_the_scale_that_the_table_shows(tmp_path):
    rows = [
        [r.item, r.rater, r.system, r.score, "yes" if r.score > 3 else "no", 3 - int(r.system)]
        for r in FLUENCY
    ]
    path = write_csv(tmp_path / "r.csv", [["item", "rater", "system", "fluency", "is true", "rank"], *rows])
    found = json.loads(run(path, "--score", "fluency", "--score", "is true", "--score", "rank", "--json"))
    assert [each["scale"] for each in found["criteria"].values()] == ["ordinal", "binary", "rank"]
    assert [next(iter(each["systems"])) for each in found["criteria"].values()] == ["2", "2", "2"]
    assert json.loads(run(path, "--score", "rank", "--scale", "ordinal", "--json"))["scale"] == "ordinal"
