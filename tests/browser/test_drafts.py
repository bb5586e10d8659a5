"""No typed character is lost."""

from playwright.sync_api import expect

from tests.browser.steps import start_writing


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


def test_a_stale_window_does_not_overwrite_a_newer_one(researcher, visitor):
    page = start_writing(researcher, visitor)
    stale = visitor(page.url)
    page.locator("#summary1").fill("The newer text.")
    expect(page.locator("[data-status]")).to_have_text("Saved")
    stale.locator("#summary1").fill("From the stale window.")
    expect(stale.locator("[data-status]")).to_contain_text("newer version from another window")
    stale.reload()
    expect(stale.locator("#summary1")).to_have_value("The newer text.")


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
