"""Each preset, from the researcher's form to its results."""

import pytest
from playwright.sync_api import expect

from annotate.designs import PRESETS
from tests.browser.steps import click, jobs_end, open_study, rate_by_keyboard, stage

RESULTS = {
    "control": "The table for your paper",
    "quality": "Would other raters, on other items",
    "factual": "Yes votes",
    "choice": "of choices picked Entity-focused",
    "ranking": "a lower rank is better",
    "purpose": "Download the test set",
}


def draft(page, key):
    stage(page, "Rate")
    with page.expect_navigation():
        page.locator("a.card").filter(has=page.get_by_role("heading", name=PRESETS[key].name)).click()
    page.get_by_label("Items", exact=True).fill("2")
    page.get_by_label("Raters for each item").fill("1")
    if key != "purpose":
        page.get_by_role("checkbox", name="Entity-focused").check()
        page.get_by_role("checkbox", name="Lead-3").check()
    click(page, "Create a draft")
    jobs_end(page)


@pytest.mark.parametrize("key", RESULTS)
def test_a_preset_is_completed_with_the_pointer(researcher, visitor, key):
    draft(researcher, key)
    click(researcher, "Preview as a rater", "link")
    expect(researcher.locator(".rubric")).to_contain_text(PRESETS[key].criteria[0].question)
    click(researcher, "Back to the study", "link")
    page = visitor(*open_study(researcher, ["Ann"]))
    click(page, "Start", "link")
    while page.locator("#sheet").count():
        if not page.locator("#lesson").count():
            for index, question in enumerate(page.locator(".question").all()):
                question.get_by_role("radio").nth(index % 2).check()
        with page.expect_navigation():
            page.locator("#sheet .primary").click()
    expect(page.get_by_text(f"We have your {2 * len(PRESETS[key].pages)} answers")).to_be_visible()
    click(researcher, "Results", "link")
    expect(researcher.get_by_text(RESULTS[key]).first).to_be_visible()


def test_a_study_is_completed_by_keyboard_alone(researcher, visitor):
    draft(researcher, "factual")

    def keys(page):
        # A slip, put right with Backspace.
        page.keyboard.type("n")
        page.keyboard.press("Backspace")
        return "y1"

    rate_by_keyboard(visitor(*open_study(researcher, ["Ann"])), keys)
    click(researcher, "Results", "link")
    figures = researcher.locator("[data-table=paper] tbody td:nth-child(2)")
    expect(figures).to_contain_text(["100.0%", "100.0%"])
