"""From an empty installation to raters' links, and a rater's scales on a phone."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests import samples
from tests.browser.conftest import WAIT
from tests.browser.steps import click, serious
from tests.lab import Lab


def test_one_file_of_outputs_becomes_raters_links_in_three_screens(browser, tmp_path):
    with Lab(tmp_path / "home").up() as site, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(WAIT)
        page.goto(site.setup_link)
        page.get_by_label("Username").fill("lead")
        for box in page.get_by_label("Password").all():
            box.fill("a long pass 42")
        screens = []
        page.on("framenavigated", lambda frame: screens.append(urlsplit(frame.url).path))
        click(page, "Create account")

        assert serious(page) == []
        page.get_by_label("One file of outputs").set_input_files(samples.whole_outputs_file(tmp_path))
        click(page, "Choose a design")

        assert serious(page) == []
        page.get_by_role("radio", name="Factual correctness").check()
        page.get_by_label("Raters’ names").fill("Ann\nBen")
        click(page, "Open the study and get links")

        links = [page.get_by_label(f"Link for {name}").input_value() for name in ("Ann", "Ben")]
        # The last page reloads itself when its summaries have been scored.
        assert list(dict.fromkeys(screens)) == ["/", "/corpora/1/evaluate/", "/studies/1/"]
        assert len(set(links)) == 2
        rater = context.new_page()
        rater.goto(links[1])
        click(rater, "Start", "link")
        expect(rater.locator("#sheet")).to_contain_text("Factually correct")
