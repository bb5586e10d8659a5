"""From a file of outputs, through a study with its own criteria, to a results table."""

from playwright.sync_api import expect

from tests import samples
from tests.browser.steps import click, jobs_end, open_study, rate_by_keyboard, stage


def test_uploaded_outputs_are_rated_on_a_researchers_own_criteria(researcher, visitor, tmp_path):
    page = researcher
    page.get_by_label("Corpus name").fill("Own criteria")
    page.get_by_label("Articles or a NEWTS file").set_input_files(samples.articles_file(tmp_path))
    click(page, "Upload")
    click(page, "Import")
    stage(page, "Generate")
    page.get_by_label("A table of outputs").set_input_files(
        samples.outputs_file(tmp_path, ["ours", "theirs"], 3)
    )
    click(page, "Upload")
    click(page, "Import")
    click(page, "Have them rated", "link")
    click(page, "Your own criteria", "link")

    page.get_by_role("checkbox", name="ours").check()
    page.get_by_role("checkbox", name="theirs").check()
    page.get_by_label("Raters for each item").fill("2")
    page.get_by_label("Instructions", exact=True).fill("Read both.\nThen judge each.")
    first, second = (page.locator("details", has_text=f"Criterion {number}") for number in (1, 2))
    first.get_by_label("Name", exact=True).fill("Clarity")
    first.get_by_label("Question", exact=True).fill("How clear is it?")
    first.get_by_label("Scale", exact=True).fill("Muddled\nPassable\nClear")
    second.locator("summary").click()
    second.get_by_label("Name", exact=True).fill("On topic")
    click(page, "Create a draft")
    expect(second).to_contain_text("This field is required")
    expect(first.get_by_label("Scale", exact=True)).to_have_value("Muddled\nPassable\nClear")
    second.get_by_label("Question", exact=True).fill("Is it about the entity?")
    click(page, "Create a draft")
    jobs_end(page)

    ours = {article["summary"] for article in samples.ARTICLES}

    def keys(screen, clarity):
        expect(screen.locator(".rubric")).to_contain_text("How clear is it?")
        shown = screen.locator("#sheet .card .prose").all_inner_texts()
        return "".join(f"{clarity}y" if text in ours else "1n" for text in shown)

    for link, clarity in zip(open_study(page, ["Ann", "Ben"]), "32", strict=True):
        rate_by_keyboard(visitor(link), lambda screen, clarity=clarity: keys(screen, clarity))

    click(page, "Results", "link")
    click(page, "Pool the groups", "link")
    table = page.locator("[data-table=paper]")
    expect(table.locator("thead")).to_contain_text("Clarity")
    expect(table.locator("thead")).to_contain_text("On topic")
    for system, clarity, on_topic in (("ours", "2.50", "100"), ("theirs", "1.00", "0")):
        cells = table.locator("tbody tr", has_text=system).get_by_role("cell").all_inner_texts()
        assert cells[1].startswith(clarity) and cells[2].startswith(on_topic), cells
