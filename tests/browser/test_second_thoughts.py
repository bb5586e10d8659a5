"""Raters and a researcher change their minds, from even shares to one more click of advice."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, jobs_end, open_study, press, serious

pytestmark = pytest.mark.drill
PHONE = {"viewport": {"width": 375, "height": 740}}


def look(page):
    assert not serious(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def rate(page, keys):
    page.keyboard.type(keys)
    press(page, "Enter")


def test_a_study_is_corrected_mended_and_extended(researcher, visitor):
    researcher.goto("/corpora/1/studies/new/factual/")
    researcher.get_by_label("Items", exact=True).fill("4")
    researcher.get_by_label("Raters for each item").fill("1")
    for system in ("Entity-focused", "Lead-3"):
        researcher.get_by_role("checkbox", name=system).check()
    click(researcher, "Create a draft")
    jobs_end(researcher)
    ann, _ = open_study(researcher, ["Ann", "Bo"])

    page = visitor(ann, **PHONE)
    click(page, "Start", "link")
    rate(page, "yy")
    click(page, "Continue", "link")
    expect(page.locator("#position")).to_have_text("Screen 1 of 2")
    rate(page, "yy")
    look(page)
    click(page, "Previous screen", "link")
    expect(page.locator("input:checked")).to_have_count(2)
    look(page)
    rate(page, "n")
    expect(page.get_by_role("status")).to_contain_text("Screen 1 is saved")
    look(page)
    press(page, "Enter")
    page.get_by_text("Comment, or report a broken item").click()
    page.get_by_label("Comment").fill("The article seems cut off.")
    click(page, "Report as broken")
    expect(page.get_by_text("That was your share")).to_be_visible()

    researcher.reload()
    look(researcher)
    click(researcher, "Broken items", "link")
    look(researcher)
    researcher.get_by_label("add a note").fill("It does end there.")
    click(researcher, "Hand item")
    page.reload()
    expect(page.get_by_text("It does end there.")).to_be_visible()
    rate(page, "yn")
    expect(page.get_by_text("We have your 2 answers")).to_be_visible()

    click(researcher, "Close study")
    with researcher.expect_navigation():
        researcher.get_by_label("Study").get_by_role("link", name="Results").click()
    look(researcher)
    click(researcher, "Add this to the study")
    expect(researcher.get_by_label("Link for New rater 2")).to_be_visible()
    expect(researcher.locator("#state")).to_have_text("Open")
    look(researcher)
    click(researcher, "Add more", "link")
    look(researcher)
    researcher.set_viewport_size(PHONE["viewport"])
    look(researcher)
