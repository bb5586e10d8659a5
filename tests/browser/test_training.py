"""From training a model to trying it, with real workers."""

import re

from playwright.sync_api import expect

from tests import tiny
from tests.browser.steps import click, jobs_end, open_study, press, serious, stage


def test_a_model_is_trained_and_tried_in_the_playground(researcher, tmp_path):
    page = researcher
    stage(page, "Outputs")
    click(page, "Training", "link")
    page.get_by_label("Model name").fill("tiny")
    page.get_by_text("More options").click()
    page.get_by_label("Other settings").fill("\n".join(tiny.settings(tmp_path)))
    click(page, "Train")
    expect(page.get_by_role("link", name="Try it")).to_be_visible()
    expect(page.get_by_role("heading", name="Samples at the last checkpoint")).to_be_visible()
    expect(page.get_by_alt_text("The summarizer's loss")).to_have_js_property("complete", True)

    page.goto(page.get_by_role("link", name="Try it").get_attribute("href"))
    page.get_by_label("Default").uncheck()
    page.get_by_label("Lead-3").check()
    page.get_by_label("Article").fill(
        "It rained. The fair was opened by Ann Lee. Few came. Then Bo Tran sang."
    )
    page.get_by_role("button", name="Bo Tran").click()
    lead, trained = (page.locator("#outputs .card").nth(n) for n in (0, 1))
    expect(trained.locator("mark").first).to_have_text("Bo Tran")
    expect(lead.locator(".prose")).to_have_text("It rained. The fair was opened by Ann Lee. Few came.")
    page.get_by_label("Length").fill("0")
    expect(trained).to_contain_text("length 0")
    page.get_by_label("Your question or words").fill("Who sang?")
    page.keyboard.press("Enter")
    expect(trained).to_contain_text("Who sang?")
    expect(trained).to_contain_text(re.compile("words? in"))
    assert serious(page) == []


def test_from_collected_summaries_to_a_release_a_model_and_an_open_study(researcher, tmp_path):
    page = researcher
    page.goto("/corpora/1/summaries/?verdict=review")
    jobs_end(page)
    for link in page.locator("table a[href^='/summaries/']").evaluate_all("all => all.map(a => a.href)"):
        page.goto(link)
        press(page, "a")
    page.goto("/corpora/1/")
    stage(page, "Release")
    click(page, "Make a release")
    expect(page.get_by_role("link", name="Download the folder")).to_be_visible()
    page.get_by_label("Models", exact=True).fill(tiny.bart(tmp_path / "small-bart"))
    click(page, "Train")
    expect(page.get_by_role("button", name="Have these rated")).to_be_visible()
    names = page.locator("[data-table=topic] tbody td:first-child")
    expect(names).to_have_text(["lead-3", "default", "small-bart + Topic phrases"])
    for _ in range(2):
        page.get_by_role("button", name="ROUGE-1", exact=True).click()
    expect(names.first).to_have_text("small-bart + Topic phrases")
    assert serious(page) == []
    click(page, "Have these rated")
    (link,) = open_study(page, ["Expert"])
    page.goto(link)
    expect(page.get_by_role("heading", name="Thank you for rating")).to_be_visible()
