"""From training a model to trying it, with real workers."""

from playwright.sync_api import expect

from tests import tiny
from tests.browser.steps import JOB, click, serious, stage


def test_a_model_is_trained_and_tried_in_the_playground(researcher, tmp_path):
    page = researcher
    stage(page, "Generate")
    click(page, "Training", "link")
    page.get_by_label("Model name").fill("tiny")
    page.get_by_text("More options").click()
    page.get_by_label("Other settings").fill("\n".join(tiny.settings(tmp_path)))
    click(page, "Train")
    expect(page.get_by_role("link", name="Try it")).to_be_visible(timeout=JOB)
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
    expect(trained.locator("mark").first).to_have_text("Bo Tran", timeout=JOB)
    expect(lead.locator(".prose")).to_have_text("It rained. The fair was opened by Ann Lee. Few came.")
    page.get_by_label("Length").fill("0")
    expect(trained).to_contain_text("length 0")
    page.get_by_label("Your question or words").fill("Who sang?")
    page.keyboard.press("Enter")
    expect(trained).to_contain_text("Who sang?")
    expect(trained).to_contain_text("words in")
    assert serious(page) == []
