"""What people do, in the words on the screen."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def press(page, key):
    # A browser gives the first focus when it draws the page, which on a busy machine is after it has loaded.
    expect(page.locator("body:has(a[autofocus]):not(:focus-within)")).to_have_count(0)
    with page.expect_navigation():
        page.keyboard.press(key)


def stage(page, name):
    """Go to a step, through the other door if it is not one of this door's."""
    name = {"Generate": "Outputs", "Rate": "Design"}.get(name, name)
    links = page.locator(".loop").get_by_role("link", name=re.compile(name))
    page.wait_for_load_state()
    if not links.count():
        with page.expect_navigation():
            page.locator(".other-door").click()
    with page.expect_navigation():
        links.last.click()


def jobs_end(page):
    """The page reloads itself, without the panel, when its last job ends."""
    # A page that is still loading has no panel either, so look again once it has loaded.
    for _ in range(2):
        expect(page.locator("#jobs")).to_have_count(0)
        page.wait_for_load_state()


def open_study(page, raters):
    """From a draft's page. Returns the raters' links."""
    page.get_by_label("Names").fill("\n".join(raters))
    click(page, "Make links")
    click(page, "Open study")
    expect(page.locator("#state")).to_have_text("Open")
    return [page.get_by_label(f"Link for {name}").input_value() for name in raters]


def rate_by_keyboard(page, keys):
    """From a personal link to the end. `keys` gives what to type on a screen."""
    expect(page.get_by_role("link", name="Start")).to_be_focused()
    press(page, "Enter")
    while page.locator("#sheet").count():
        if not page.locator("#lesson").count():
            page.keyboard.type(keys(page))
        press(page, "Enter")
    expect(page.get_by_role("heading", name="You have finished")).to_be_visible()


def start_writing(researcher, visitor, **options):
    """A new writer in the demo campaign."""
    page = visitor(researcher.get_by_role("link", name="Try it as a writer").get_attribute("href"), **options)
    click(page, "Start")
    return page


def serious(page):
    found = Axe().run(
        page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
    )
    return [(page.url, each["id"], each["nodes"][0]["html"][:200]) for each in found.response["violations"]]
