"""Forms in a real browser: repeats, other tabs, lost sessions and roles."""

from playwright.sync_api import expect

from tests.browser.steps import click, jobs_end, stage

PASSWORD = "a long pass 42"


def open_project(page):
    page.locator("section", has_text="Your projects").get_by_role("link").first.click()


def open_workbench(page):
    stage(page, "Topics")
    jobs_end(page)
    with page.expect_navigation():
        page.locator("tbody").get_by_role("link").first.click()


def open_playground(page, article):
    stage(page, "Outputs")
    click(page, "Playground", "link")
    page.get_by_label("Default").uncheck()
    page.get_by_label("Article", exact=True).fill(article)


def test_a_double_click_shows_the_one_token_and_a_reload_makes_no_other(researcher):
    page = researcher
    open_project(page)
    click(page, "Your API tokens", "link")
    page.get_by_label("What it is for").fill("Clicked twice")
    page.get_by_role("button", name="Make a token").dblclick(delay=20)
    expect(page.get_by_label("Your new token")).to_be_visible()
    page.reload()
    expect(page.get_by_text("no second token was made")).to_be_visible()
    expect(page.get_by_label("Your new token")).to_have_count(0)
    expect(page.get_by_role("row", name="Clicked twice")).to_have_count(1)


def test_back_and_send_again_leads_to_the_first_campaign(researcher):
    page = researcher
    stage(page, "Write")
    jobs_end(page)

    def send():
        page.get_by_label("Name", exact=True).fill("Sent twice")
        page.get_by_label("Leave out the articles").uncheck()
        click(page, "Open campaign")
        return page.url

    first = send()
    jobs_end(page)
    page.go_back()
    assert send() == first
    expect(page.get_by_text("You had already sent this form")).to_be_visible()
    stage(page, "Write")
    expect(page.get_by_role("link", name="Sent twice")).to_have_count(1)


def test_a_folded_field_that_blocks_its_form_is_shown(researcher):
    page = researcher
    stage(page, "Topics")
    jobs_end(page)
    page.get_by_text("More options").click()
    page.get_by_label("Seed").fill("")
    page.get_by_text("More options").click()
    page.get_by_role("button", name="Fit topics").click()
    expect(page.get_by_label("Seed")).to_be_focused()


def test_an_edit_is_saved_before_a_link_leaves_the_workbench(researcher):
    page = researcher
    open_workbench(page)
    address, sentence = page.url, page.get_by_label("Sentence").first
    sentence.fill("Typed just before leaving.")
    click(page, "Status", "link")
    page.goto(address)
    expect(sentence).to_have_value("Typed just before leaving.")


def test_two_playground_tabs_show_their_own_summaries(researcher):
    tabs = {
        "The bridge shut on Monday.": researcher,
        "The school opened in May.": researcher.context.new_page(),
    }
    for article, tab in tabs.items():
        tab.goto("/")
        open_playground(tab, article)
    for tab in tabs.values():
        tab.get_by_role("button", name="No control").click()
    for article, tab in tabs.items():
        expect(tab.locator("#outputs .prose")).to_have_text(article)


def test_after_a_lost_session_the_playground_says_so_and_goes_on(researcher):
    page = researcher
    open_playground(page, "The ferry sailed at noon.")
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="No control").click()
    expect(page.locator("#outputs")).to_contain_text("You are no longer signed in")
    with page.context.expect_page() as opened:
        page.locator("#outputs").get_by_role("link", name="Sign in").click()
    opened.value.get_by_label("Username").fill("lead")
    opened.value.get_by_label("Password").fill(PASSWORD)
    click(opened.value, "Sign in")
    page.get_by_role("button", name="No control").click()
    expect(page.locator("#outputs .prose")).to_have_text("The ferry sailed at noon.")


def test_a_viewer_is_told_which_role_a_form_needs(researcher, visitor):
    open_project(researcher)
    click(researcher, "Make a link")
    page = visitor(researcher.get_by_label("Invitation link").input_value())
    page.get_by_label("Username").fill("viewer")
    for box in page.get_by_label("Password").all():
        box.fill(PASSWORD)
    click(page, "Create account")
    open_workbench(page)
    expect(page.locator(".role-note")).to_be_visible()
    expect(page.locator(".role-note")).to_contain_text("needs the owner role, and you are a viewer")
    expect(page.get_by_label("Phrases").first).to_be_disabled()
    stage(page, "Review")
    expect(page.locator(".role-note")).to_be_hidden()


def test_a_refusal_far_down_the_page_is_brought_into_view(researcher):
    page = researcher
    page.set_viewport_size({"width": 1200, "height": 400})
    page.goto("/corpora/1/systems/")
    page.locator("form:has(button:text-is('Generate')) input[name=systems]:checked").uncheck()
    click(page, "Generate")
    expect(page.locator("form .notice.error")).to_be_in_viewport()
