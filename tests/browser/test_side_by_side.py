"""Side by side and best-worst, from the researcher's form to the results, by keyboard alone on a phone."""

import pytest
from playwright.sync_api import expect

from annotate.designs import PRESETS
from tests.browser.steps import click, open_study, rate_by_keyboard, serious, stage

PHONE = {"viewport": {"width": 360, "height": 740}}


@pytest.mark.parametrize("key", ["best_worst", "pair"])
def test_it_is_completed_by_keyboard_at_phone_size(researcher, visitor, key):
    stage(researcher, "Rate")
    with researcher.expect_navigation():
        heading = researcher.get_by_role("heading", name=PRESETS[key].name, exact=True)
        researcher.locator("a.card").filter(has=heading).click()
    researcher.get_by_label("Items", exact=True).fill("1")
    researcher.get_by_label("Raters for each item").fill("1")
    for system in ("Entity-focused", "Lead-3", "Reference"):
        researcher.get_by_role("checkbox", name=system, exact=True).check()
    click(researcher, "Create a draft")
    study = researcher.url
    page = visitor(*open_study(researcher, ["Ann"]), **PHONE)
    problems = []

    def keys(page):
        problems.extend(serious(page))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.locator("#sheet").bounding_box()["width"] == PHONE["viewport"]["width"]
        # A slip, put right with Backspace.
        page.keyboard.type("3")
        page.keyboard.press("Backspace")
        return "1" if key == "pair" else "bnw"

    rate_by_keyboard(page, keys)
    researcher.goto(f"{study}results/?pooled=1")
    expect(researcher.get_by_role("row", name="First summary")).to_contain_text("100.0%")
    assert problems + serious(researcher) == []
