"""The rater's keys store what was meant. These pages are the real template and script, with no server."""

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from annotate.designs import PRESETS, Criterion, Page, Sheet
from annotate.views.rate import sheet_context
from tests.lab import ROOT


@pytest.fixture
def show(browser):
    with browser.new_context() as context:

        def open_sheet(page, texts, values=None, problems=None):
            sheet = Sheet(page, "", "none", "", tuple(texts))
            html = render_to_string("rate/sheet.html", sheet_context(sheet, "", values, problems))
            tab = context.new_page()
            tab.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
            tab.route(
                "**/static/sumlab/*",
                lambda route: route.fulfill(path=ROOT / "annotate" / route.request.url.split("/", 3)[3]),
            )
            tab.goto("http://localhost/")
            expect(tab.locator(".question.current")).to_have_count(1)
            return tab

        yield open_sheet


def answers(tab):
    return [int(radio.get_attribute("value")) for radio in tab.locator("input:checked").all()]


@pytest.mark.parametrize(
    ("keys", "scores"), [("1071", [10, 7, 1]), ("11010", [1, 10, 10]), ("703", [7, 10, 3])]
)
def test_ten_can_be_typed_as_one_and_zero(show, keys, scores):
    tab = show(Page((Criterion("Tone", "Calm?", anchors=tuple("abcdefghij")),)), "ABC")
    tab.keyboard.type(keys)
    assert answers(tab) == scores


@pytest.mark.parametrize(("keys", "sentence"), [("12", 2), ("c", 12), ("10", 0), ("n", 22)])
def test_each_key_picks_one_sentence_whatever_came_before(show, keys, sentence):
    tab = show(PRESETS["purpose"].pages[0], [f"Sentence {n}." for n in range(1, 41)])
    tab.keyboard.type(keys)
    assert answers(tab) == [sentence]


def test_the_keys_mend_a_duplicate_rank(show):
    given, problems = {"1-1": 1, "1-2": 1, "1-3": 3}, {"1-2": "Give each summary a different rank."}
    tab = show(PRESETS["ranking"].pages[0], "ABC", given, problems)
    tab.keyboard.type("2")
    assert answers(tab) == [1, 2, 3]
