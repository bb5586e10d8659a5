"""A German corpus with typed aspects, from upload to release, with real workers and real models."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests import german
from tests.browser.conftest import create_account, running_site
from tests.browser.steps import click, jobs_end, stage

PASTE = """(area, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated_database):
    """One without the demo, which starts soon enough for the quick tests."""
    yield from running_site(tmp_path_factory, migrated_database)


@pytest.fixture(scope="module")
def account(browser, site):
    return create_account(browser, site)


def type_slowly(page, box, text):
    """At a person's pace by the page's clock, without the wait."""
    box.focus()
    for word in text.split(" "):
        page.keyboard.insert_text(word + " ")
        page.clock.fast_forward(2000)


def test_a_german_corpus_with_typed_aspects_from_upload_to_release(researcher, visitor, tmp_path):
    page = researcher
    page.get_by_label("Corpus name").fill("Nachrichten")
    page.get_by_label("Articles or a NEWTS file").set_input_files(german.articles_file(tmp_path))
    click(page, "Upload")
    click(page, "Import")
    click(page, "Go to Topics", "link")
    click(page, "Your own aspects", "link")
    page.get_by_label("Aspects, one a line").fill("\n".join(german.ASPECTS))
    click(page, "Find articles")
    expect(page.locator("[data-suggested]")).to_have_text(["2", "2"])
    slider = page.get_by_label("How close a passage must come").first
    bar = slider.input_value()
    slider.fill("1")
    expect(page.locator("[data-suggested]")).to_have_text(["0", "2"])
    slider.fill(bar)
    expect(page.locator("[data-suggested]")).to_have_text(["2", "2"])

    click(page, "Set up a campaign", "link")
    expect(page.get_by_label("Aspects, one a line")).to_be_hidden()
    page.get_by_label("Forbid pasting").check()
    click(page, "Open campaign")
    expect(page.locator("#state")).to_have_text("Open")
    expect(page.locator("#skipped")).to_contain_text("cannot judge German")

    writer = visitor(page.get_by_label("Link for writers").input_value())
    writer.clock.install()
    expect(writer.locator("html")).to_have_attribute("lang", "de")
    expect(writer.locator("main")).to_contain_text("mindestens 3 Sätze")
    with writer.expect_navigation():
        writer.locator("button.primary").click()
    expect(writer.locator("#article")).to_contain_text("Valdorn")
    first, second = writer.get_by_role("textbox").all()
    assert not first.evaluate(PASTE, "In der Altstadt stürzten mehr als vierzig Wohnhäuser ein.")
    expect(writer.locator("[data-refusal]").first).to_be_visible()
    type_slowly(writer, first, german.SOUND[0])
    type_slowly(writer, second, german.SOUND[1])
    expect(writer.locator("#hint1")).to_have_text("3 Sätze")
    writer.locator("button.primary").click()
    expect(writer.locator("#verdict.pending")).to_be_attached()
    expect(writer.locator("#verdict.pending")).not_to_be_attached()
    assert writer.locator("#verdict").get_attribute("class") == "notice accept"

    with writer.expect_navigation():
        writer.locator("#next").click()
    writer.locator("#summary2").evaluate(PASTE, "Gern! Hier ist der Text.")
    expect(writer.locator("[data-status]")).to_have_text("Gespeichert")
    writer.reload()
    assert writer.locator("[name=typing2]").input_value() == "0,0,0,24;"
    writer.locator("[name=declined1][value=yes]").check()
    expect(writer.locator("#summary1")).to_be_hidden()
    expect(writer.locator("[data-status]")).to_have_text("Gespeichert")
    writer.reload()
    expect(writer.locator("[name=declined1][value=yes]")).to_be_checked()

    stage(page, "Review")
    expect(page.locator("#accepted")).to_have_text("2")
    click(page, german.ASPECTS[0], "link")
    assert len(page.locator(".growth polyline").get_attribute("points").split()) > 4
    click(page, "Back to the list", "link")
    stage(page, "Release")
    click(page, "Make a release")
    jobs_end(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the folder").click()
    with zipfile.ZipFile(download.value.path()) as folder:
        rows = [json.loads(line) for line in folder.read("summaries.jsonl").splitlines()]
        assert "- Language: German" in folder.read("README.md").decode()
    written = [(row["topic_phrases"], row["summary"].strip()) for row in rows]
    assert written == list(zip(german.ASPECTS, german.SOUND, strict=True))
