"""Results are computed once for each state of the ratings."""

import pytest
from django.core.cache import caches
from django.urls import reverse

from annotate.actions import raters
from annotate.queries.results import slices
from tests import build


@pytest.fixture
def computed(monkeypatch):
    """The key of each result that had to be computed."""
    keys, cache = [], caches["results"]
    cache.clear()
    keep = cache.set
    monkeypatch.setattr(cache, "set", lambda key, value: (keys.append(key), keep(key, value)))
    return keys


@pytest.mark.parametrize("design", ["control", "pair", "marks"])
def test_a_second_view_computes_nothing_and_a_new_rating_is_never_missed(
    researcher, tmp_path, computed, design
):
    study = build.study(tmp_path, design, items=3)
    first, second, third = build.invite(study, 3)
    build.rate_all(first)
    build.rate_all(second)
    plot = reverse("figure", args=[study.pk, "ranking", "svg"])
    plot += f"?group={slices(study)[0].group}"

    def look():
        computed.clear()
        assert researcher.get(reverse("results", args=[study.pk])).status_code == 200
        drawn = researcher.get(plot).content
        assert b"<svg" in drawn
        return drawn, len(computed)

    drawn, count = look()
    assert count >= 2 and look() == (drawn, 0)
    build.rate_all(third)
    assert look()[1] == count


def test_an_exclusion_changes_the_figures_and_a_reinstatement_brings_them_back(user, tmp_path):
    study = build.study(tmp_path, items=3)
    kind, harsh = build.invite(study, 2)
    build.rate_all(kind, lambda sheet: {question.name: 5 for question in sheet.questions})
    build.rate_all(harsh, lambda sheet: {question.name: 1 for question in sheet.questions})

    def mean():
        return slices(study)[0].analysis.systems["alpha"].mean

    means = [mean()]
    for excluded in (True, False):
        raters.set_excluded(harsh, user, excluded, "")
        means.append(mean())
    assert means == [3, 5, 3]
