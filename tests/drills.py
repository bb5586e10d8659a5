"""For a slow test with many cases: a few run with the quick tests, and the rest with the drills."""

import pytest


def as_drills(*cases):
    return [pytest.param(case, marks=pytest.mark.drill) for case in cases]


def mostly_drills(cases, quick):
    return [*quick, *as_drills(*(case for case in cases if case not in quick))]
