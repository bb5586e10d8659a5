"""No typed character is lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, serious, start_writing


def test_a_failed_autosave_says_so_and_the_text_comes_back(researcher, visitor):
    page = start_writing(researcher, visitor)
    box, status = page.locator("#summary1"), page.locator("[data-status]")
    box.fill("Saved part.")
    expect(status).to_have_text("Saved")

    held = []
    page.route("**/draft/", lambda route: (held.append(route.request), route.abort()))
    box.fill("Older part.")
    expect(status).to_contain_text("Not saved")
    box.fill("Newest part.")
    page.reload()
    expect(box).to_have_value("Newest part.")
    expect(status).to_contain_text("Not saved")
    page.unroute("**/draft/")
    expect(status).to_have_text("Saved")

    older = next(request for request in held if "Older" in request.post_data)
    late = page.request.post(older.url, form=older.post_data_json)
    assert late.json()["saved"] is False
    expect(visitor(page.url).locator("#summary1")).to_have_value("Newest part.")


def second_tab(page):
    """The same page in the same browser, so with the same storage."""
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def go_offline(*tabs):
    for tab in tabs:
        tab.route("**/draft/", lambda route: route.abort())


def status_of(page):
    return page.locator("[data-status]")


def test_a_tab_that_reconnects_keeps_what_another_has_saved_meanwhile(researcher, visitor):
    page = start_writing(researcher, visitor)
    go_offline(page)
    other = second_tab(page)
    other.locator("#summary2").fill("From the second tab.")
    expect(status_of(other)).to_have_text("Saved")
    other.close()
    for text in ("Typed", "Typed while", "Typed while offline."):
        with page.expect_request("**/draft/"):
            page.locator("#summary1").fill(text)
    page.unroute("**/draft/")
    expect(status_of(page)).to_have_text("Saved")
    for view in (page, visitor(page.url)):
        expect(view.locator("#summary1")).to_have_value("Typed while offline.")
        expect(view.locator("#summary2")).to_have_value("From the second tab.")


def test_two_offline_tabs_each_keep_their_text(researcher, visitor):
    page = start_writing(researcher, visitor)
    other = second_tab(page)
    go_offline(page, other)
    page.locator("#summary1").fill("From the first tab.")
    page.reload()
    other.locator("#summary1").press("x")
    page.reload()
    expect(page.locator("#summary1")).to_have_value("From the first tab.")
    expect(page.locator("[data-version] .prose")).to_have_text("x")
    other.close()
    page.unroute("**/draft/")
    expect(status_of(page)).to_contain_text("Choose which to keep")
    elsewhere = visitor(page.url)
    expect(elsewhere.locator("#summary1")).to_have_value("From the first tab.")
    expect(elsewhere.locator("[data-version] .prose")).to_have_text("x")


@pytest.mark.parametrize(
    ("choice", "reload", "result"),
    [
        ("Use that instead", False, "The newer text."),
        ("Discard that", False, "From the stale window."),
        ("Keep both", True, "The newer text.\nFrom the stale window."),
    ],
)
def test_when_two_windows_disagree_both_texts_stay_until_the_writer_chooses(
    researcher, visitor, choice, reload, result
):
    page = start_writing(researcher, visitor)
    with page.context.browser.new_context() as another_browser:
        stale = another_browser.new_page()
        go_offline(stale)
        stale.goto(page.url)
        page.locator("#summary1").fill("The newer text.")
        expect(status_of(page)).to_have_text("Saved")
        stale.locator("#summary1").fill("From the stale window.")
        stale.unroute("**/draft/")
        expect(stale.locator("[data-version] .prose")).to_have_text("The newer text.")
        expect(status_of(stale)).to_contain_text("Choose which to keep")
        assert not serious(stale)
        if reload:
            stale.reload()
        stale.get_by_role("button", name=choice).click()
        expect(status_of(stale)).to_have_text("Saved")
    page.reload()
    expect(page.locator("#summary1")).to_have_value(result)
    expect(page.locator("[data-version]")).to_have_count(0)


def test_skipping_asks_only_when_there_is_text(researcher, visitor):
    page = start_writing(researcher, visitor)
    first = page.url
    click(page, "Skip this article")
    assert page.url != first
    page.locator("#summary1").fill("Half a thought")
    page.get_by_role("button", name="Skip this article").click()
    click(page, "No, keep writing", "link")
    expect(page.locator("#summary1")).to_have_value("Half a thought")


def test_submitting_with_the_cursor_in_the_box_stores_every_character(researcher, visitor):
    page = start_writing(researcher, visitor)
    text = "\n Café 😀\nto the very end "
    page.locator("#summary1").fill("First.")
    page.locator("#summary2").press_sequentially(text)
    page.route(page.url, lambda route: route.abort(), times=1)
    submit = "document.querySelector('[data-draft]').requestSubmit()"
    page.evaluate(submit)
    expect(page.get_by_role("alert")).to_contain_text("did not reach us")
    page.evaluate(submit)
    expect(page.locator("#verdict")).to_contain_text("needs a change")
    expect(visitor(page.url).locator("#summary2")).to_have_value(text)


def test_text_typed_offline_is_shown_after_another_browser_has_sent_the_task(researcher, visitor):
    page = start_writing(researcher, visitor)
    address = page.url
    go_offline(page)
    page.locator("#summary1").fill("Typed with no connection.")
    expect(status_of(page)).to_contain_text("kept in this browser")
    browser = page.context
    page.close()

    other = visitor(address)
    for box in ("#summary1", "#summary2"):
        other.locator(box).fill("Sent from another browser.")
    other.get_by_role("button", name="Submit").click()
    expect(other.locator("#verdict")).to_be_visible()

    page = browser.new_page()
    page.goto(address)
    expect(page.locator("#panel")).to_contain_text("Typed with no connection.")
