"""A preset is edited, given a gold item, and then rated on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, jobs_end, open_study, press, serious

pytestmark = pytest.mark.drill
GUIDELINES = "# Facts\n\n- Check **names**.\n- <b>Ignore</b> style.\n\n| Say | If |\n|-|-|\n| No | One slip |"


def test_a_preset_becomes_the_researchers_own(researcher, visitor):
    page = researcher
    page.goto("/corpora/1/studies/new/factual/")
    page.get_by_role("checkbox", name="Lead-3").check()
    page.get_by_label("Items", exact=True).fill("2")
    page.get_by_label("Raters for each item").fill("1")
    page.get_by_label("Guidelines").fill(GUIDELINES)
    page.get_by_text("More options").click()
    page.get_by_label("Screens for each gold item").fill("1")
    page.get_by_label("Start with a practice round").uncheck()
    page.get_by_text("Add criterion 2").click()
    added = page.locator(".criterion").nth(1)
    added.get_by_label("Kind of answer").select_option("marks")
    expect(added.get_by_label("Categories of error")).to_be_visible()
    added.get_by_label("Kind of answer").select_option("ordinal")
    expect(added.get_by_label("Categories of error")).to_be_hidden()
    added.get_by_label("Name", exact=True).fill("Clarity")
    added.get_by_label("Question", exact=True).fill("How clear is it?")
    added.get_by_label("Scale", exact=True).fill("Muddled\nPassable\nClear")
    assert not serious(page)
    click(page, "Create a draft")
    jobs_end(page)

    address = page.url
    page.goto(address + "design/")
    click(page, "Add a gold item", "link")
    page.get_by_label("Source").fill("The gate is red.")
    page.get_by_label("Summary 1").fill("The gate is blue.")
    page.get_by_label("Feedback").fill("Look at the colour.")
    click(page, "Save, and give the right answers")
    expect(page.locator(".question.current")).to_be_visible()
    page.keyboard.type("n3")
    assert not serious(page)
    press(page, "Enter")
    page.get_by_text("Gold item 1").click()
    expect(page.locator(".exercise[open]")).to_contain_text("Clarity of summary 1: 3")
    assert not serious(page)

    page.goto(address)
    (link,) = open_study(page, ["Ann"])
    rater = visitor(link, viewport={"width": 375, "height": 700})
    press(rater, "Enter")
    for _ in range(2):
        expect(rater.locator(".question.current")).to_be_attached()
        expect(rater.get_by_role("region", name="Guidelines")).to_be_in_viewport()
        rater.keyboard.type("y3")
        press(rater, "Enter")
    expect(rater.locator("#lesson")).to_contain_text("Look at the colour.")
    expect(rater.locator(".guidelines")).to_contain_text("<b>Ignore</b> style.")
    assert not serious(rater)
    page.reload()
    expect(page.locator("tbody tr", has_text="Ann")).to_contain_text("1 of 2")
