"""From an endpoint to a judge's report, as the administrator does it."""

from playwright.sync_api import expect

from tests import chat
from tests.browser.steps import click, jobs_end, serious, stage


def test_a_chat_model_writes_and_judges(researcher, chat_server):
    page, problems = researcher, []
    click(page, "Endpoints", "link")
    page.get_by_label("Name").fill("lab")
    page.get_by_label("Address").fill(chat_server.url)
    page.get_by_label("Key").fill(chat.KEY)
    click(page, "Add")
    expect(page.get_by_text("offers 2 models")).to_be_visible()
    problems += serious(page)

    page.goto("/corpora/1/systems/")
    jobs_end(page)
    click(page, "Chat models", "link")
    page.get_by_label("Name").fill("Llama")
    page.get_by_label("Model", exact=True).fill("llama3:8b")
    click(page, "Add")
    problems += serious(page)

    chat_server.script = lambda prompt: chat.completion("Rain fell. The fair was not opened by Ann Lee.")
    click(page, "Try one in the playground", "link")
    page.get_by_label("Default: every control").uncheck()
    page.get_by_label("Article").fill("It rained. The fair was opened by Ann Lee. Few came.")
    page.get_by_role("button", name="No control").click()
    expect(page.locator(".doubted")).to_have_text("The fair was not opened by Ann Lee.")
    problems += serious(page)

    chat_server.script = chat.judging(lambda data, text: "5" if data["request"]["value"] in text else "2")
    stage(page, "Results")
    click(page, "Finished study", "link")
    click(page, "Judges", "link")
    click(page, "Add")
    expect(page.locator("#estimate")).to_contain_text("Llama: 24 calls")
    problems += serious(page)
    click(page, "Start")
    expect(page.locator("#used")).to_contain_text("24 calls used")
    jobs_end(page)
    expect(page.locator("[data-verdict]")).to_contain_text("alternative annotator test")
    expect(page.locator("[data-savings]")).to_contain_text("saved no human ratings")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    problems += serious(page)
    click(page, "Read its answers", "link")
    assert problems + serious(page) == []
