"""Chromium against one real `sumlab up --demo`, shared by these tests."""

import shutil
from functools import partial

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.lab import PATIENCE, Lab, program

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
WAIT = PATIENCE * 1000
expect.set_options(timeout=WAIT)


@pytest.fixture(scope="package")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def running_site(tmp_path_factory, migrated_database, *arguments):
    lab = Lab(tmp_path_factory.mktemp("home"))
    shutil.copy(migrated_database, lab.home)
    with lab.up(*arguments) as running:
        yield running
    assert "Traceback" not in running.log.read_text(), running.log.read_text()


@pytest.fixture(scope="package")
def demo_site(browser, tmp_path_factory, migrated_database):
    """Every test that uses it is a drill."""
    yield from running_site(tmp_path_factory, migrated_database, "--demo")


@pytest.fixture(scope="package")
def site(demo_site):
    return demo_site


@pytest.fixture(scope="package")
def account(browser, site):
    return create_account(browser, site)


def create_account(browser, site):
    page = browser.new_page()
    page.set_default_timeout(WAIT)
    page.goto(site.setup_link)
    page.get_by_label("Username").fill("lead")
    for box in page.get_by_label("Password").all():
        box.fill("a long pass 42")
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("heading", name="What would you like to do?")).to_be_visible()
    return page.context.storage_state()


def go_despite_a_reload(goto, url, **options):
    """A page reloads itself when a job ends, and that cancels a move which a test makes at that moment."""
    try:
        return goto(url, **options)
    except Error as error:
        if "ERR_ABORTED" not in error.message and "interrupted by another navigation" not in error.message:
            raise
        return goto(url, **options)


@pytest.fixture
def visitor(browser, site):
    """Opens a link in a browser of its own. A script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(base_url=site.url, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(WAIT)
        page.goto = partial(go_despite_a_reload, page.goto)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def researcher(visitor, account):
    return visitor("/", storage_state=account)
