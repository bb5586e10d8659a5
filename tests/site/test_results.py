import csv
import html
import io
import json
import re

import pytest
from django.urls import reverse
from scipy.stats import ttest_ind

from annotate.actions import raters, rating
from annotate.actions.study_imports import import_study
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Study
from annotate.queries.results import paper_table, slices
from tests import build, samples
from tests.drills import mostly_drills
from tests.shared import shared_file

AWKWARD = "=a_b & 50% <i>"


def by_system(first, other):
    """Score the summaries that name the entity from one list, and the others from another."""
    first, other = iter(first), iter(other)

    def answers(sheet):
        scores = [next(first if sheet.value.split()[-1] in text else other) for text in sheet.texts]
        return {q.name: scores[q.position - 1] for q in sheet.questions}

    return answers


def test_the_paper_table_is_median_then_mean_with_welchs_test(tmp_path):
    study = build.study(tmp_path, items=3)
    scores = [([5, 4, 5], [1, 2, 1]), ([5, 4, 1], [1, 5, 2]), ([1, 5, 4], [5, 2, 2])]
    for rater, (first, other) in zip(build.invite(study, 3), scores, strict=True):
        build.rate_all(rater, by_system(first, other))
    parts = slices(study, pooled=True)
    assert paper_table(study, parts).rows == (("alpha", "4.33", "4.33"), ("beta", "1.67*", "1.67*"))
    assert parts[0].analysis.pairs[0].p_welch == pytest.approx(
        ttest_ind([5, 4, 4], [1, 2, 2], equal_var=False).pvalue
    )
    assert [part.group for part in slices(study)] == ["important", "unimportant"] * 2


def test_three_raters_are_three_rows_with_three_pseudonyms(tmp_path, researcher):
    study = build.study(tmp_path, systems=[AWKWARD], items=1)
    for rater, score in zip(build.invite(study, 3), (1, 3, 5), strict=True):
        build.rate(rater, by_system([score], []))
    table, lines = (
        researcher.get(reverse("ratings", args=[study.pk, kind])).text for kind in ("csv", "jsonl")
    )
    for rows, name in (
        (csv.DictReader(io.StringIO(table)), "'" + AWKWARD),
        (map(json.loads, lines.splitlines()), AWKWARD),
    ):
        rows = [row for row in rows if row["criterion"] == "Control Accuracy"]
        assert [int(row["score"]) for row in rows] == [1, 3, 5]
        assert len({row["rater"] for row in rows}) == 3 and {row["system"] for row in rows} == {name}
    assert "Rater 0" not in table + lines


@pytest.mark.parametrize("design", mostly_drills(PRESETS, quick=["quality"]))
def test_every_design_has_a_report_whose_downloads_work(tmp_path, researcher, design):
    study = build.study(tmp_path, design, [AWKWARD, "beta"], items=3)
    url = reverse("results", args=[study.pk]) + "?pooled=1"
    assert "No rating counts yet" in researcher.get(url).text
    first, *others = build.invite(study, 3)
    build.rate(first)
    assert re.search("(alpha|kappa): undefined", researcher.get(url).text)
    for rater in [first, *others]:
        build.rate_all(rater)
    build.run_jobs("score_study")
    page = researcher.get(url).text
    assert "<i>" not in page and "Three raters judged 3 items" in page
    links = {html.unescape(link) for link in re.findall(rf'href="(/studies/{study.pk}/[^"]+)"', page)}
    assert len(links) > 4
    for link in links:
        assert researcher.get(link).status_code == 200, link
    lines = researcher.get(reverse("ratings", args=[study.pk, "jsonl"])).text.splitlines()
    assert len({json.loads(line)["rater"] for line in lines}) == 3
    datasheet = researcher.get(reverse("datasheet", args=[study.pk])).text
    assert "- Pay: ________" in datasheet and "- Number: 3" in datasheet and "<i>" not in datasheet


def test_agreement_without_variation_is_undefined(tmp_path, researcher):
    study = build.study(tmp_path)
    for rater in build.invite(study, 3):
        build.rate_all(rater)
    assert "alpha: undefined" in researcher.get(reverse("results", args=[study.pk])).text


def test_a_forced_choice_reports_accuracy_and_kappa(tmp_path, researcher):
    study = build.study(tmp_path, "choice", items=4)

    def pick(right):
        return lambda sheet: {"1": 1 + ((sheet.value.split()[-1] in sheet.texts[0]) != right)}

    for rater, right in zip(build.invite(study, 3), (True, True, False), strict=True):
        build.rate_all(rater, pick(right))
    page = researcher.get(reverse("results", args=[study.pk]) + "?pooled=1").text
    assert 'id="accuracy">67%' in page and "kappa: -0.50" in page


def test_the_planner_gives_power_time_and_cost(researcher):
    def power(**query):
        return researcher.get(reverse("planner"), query).context["plan"]

    assert power(raters=3).power < power(raters=30).power
    assert power(items=100, ratings_per_item=3, seconds_per_screen=120, hourly_wage=12).cost == 120
    assert "at least as many raters" in researcher.get(reverse("planner"), {"raters": 2}).text
    assert researcher.get(reverse("power", args=["pdf"])).content.startswith(b"%PDF")


def test_a_long_table_imports_once_as_a_finished_study(tmp_path, researcher):
    rows = [["id", "system", "summary", "rater", "score"]]
    rows += [
        [a["id"], s, f"By {s}", r, len(s) + len(r)]
        for a in samples.ARTICLES[:2]
        for s in ("a", "bb")
        for r in ("x", "yy")
    ]
    path, articles = samples.write_csv(tmp_path / "r.csv", rows), samples.articles_file(tmp_path)
    study = import_study(path, "news", "Old", articles)
    assert import_study(path, "news", "Again") == study
    assert {name: s.mean for name, s in slices(study)[0].analysis.systems.items()} == {"bb": 3.5, "a": 2.5}
    assert researcher.forge(reverse("pool", args=[study.pool_id]), {"open": ""}).status_code == 400
    with pytest.raises(Refused, match="row 10: 'x' has already rated"):
        import_study(samples.write_csv(path, [*rows, rows[1]]), "news", "Twice")
    assert Study.objects.count() == 1


@pytest.mark.drill
def test_summeval_shows_experts_beside_the_crowd(researcher):
    ratings, articles = (shared_file(f"ratings/summeval_{name}.jsonl") for name in ("ratings", "articles"))
    study = import_study(ratings, "summeval", "SummEval", articles)
    experts, crowd = researcher.get(reverse("results", args=[study.pk])).context["parts"]
    assert (experts.panel, experts.analysis.n_ratings) == ("expert", 3600)
    assert (crowd.panel, crowd.analysis.n_ratings) == ("crowd", 6000)
    rows = [row for row in map(json.loads, ratings.read_text().splitlines()) if row["model_id"] == "M8"]
    scores = [each["coherence"] for row in rows for each in row["expert_annotations"]]
    assert experts.analysis.systems["M8"].mean == pytest.approx(sum(scores) / len(scores))


def test_our_own_download_imports_with_its_scale_and_without_what_was_left_out(tmp_path, researcher, user):
    study = build.study(tmp_path, "ranking", items=3, check_every=2)
    kept, dropped = build.invite(study, 2)
    for rater in (kept, dropped):
        build.rate_all(rater)
    raters.set_excluded(dropped, user, True, "")
    path = tmp_path / "all.csv"
    path.write_bytes(researcher.get(reverse("ratings", args=[study.pk, "csv"]) + "?all").content)
    (ours,), (again,) = (slices(each, pooled=True) for each in (study, import_study(path, "news", "Again")))
    assert (again.analysis.scale, again.analysis.systems) == ("rank", ours.analysis.systems)


def test_reports_of_broken_items_are_not_told_as_ratings(tmp_path, researcher):
    study = build.study(tmp_path, items=1, raters_per_item=2)
    scorer, reporter = build.invite(study, 2)
    build.rate(scorer)
    lease = rating.next_lease(reporter)
    rating.submit(lease, build.sheet(lease), None, "Empty")
    page = researcher.get(reverse("results", args=[study.pk])).text
    assert "was to be judged by 2 raters" in page and "reported 1 screen as broken" in page
