"""Marked errors, sentence by sentence and mixed screens, by keyboard, mouse and touch."""

import json

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from annotate.designs import Criterion, Page, Sheet
from annotate.views.rate import sheet_context
from tests.browser.steps import click, press, serious
from tests.lab import ROOT, Lab

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
MARKS = Criterion("Errors", "Which words are wrong?", "marks")
AWKWARD = "👩‍👩‍👧 Cafe\u0301 𝒳 shut.\r\nThe שָׁלוֹם עולם sign fell."
# It is long enough to be shown in paragraphs, which its text does not have.
SOURCE = "😀 Rain fell on the town all day. " * 40 + "The cafe\u0301 opened."

MAKE_STUDIES = """
import json
from annotate.actions import studies
from annotate.designs import PRESETS, Criterion, Design, Page
from tests import build
mixed = (
    Criterion("Fluency", "Is it fluent?", anchors=("No", "So-so", "Yes")),
    Criterion("Errors", "Which words are wrong?", "marks"),
    Criterion("Support", "Is this sentence supported?", "support"),
    Criterion("Why", "Why?", "screen_reason", settings={"required": True}),
)
designs = {key: PRESETS[key] for key in ("marks", "support")}
designs["mixed"] = Design("custom", "Mixed", "", "Rate.", (Page(mixed),))
corpus, found = Corpus.objects.get(is_demo=True), {}
for key, design in designs.items():
    plan = studies.StudyPlan(key, design, ["Entity-focused", "Lead-3"], items=1, raters_per_item=3)
    study = build.opened(studies.create_study(corpus, plan))
    found[key] = [study.get_absolute_url(), *(each.get_absolute_url() for each in build.invite(study, 3))]
print(json.dumps(found))
"""


@pytest.fixture
def show(browser):
    """Opens a screen with the real template and scripts. Its `marked()` is what the server would store."""
    contexts = []

    def open_sheet(text, **options):
        sheet = Sheet(Page((MARKS,)), SOURCE, "entity", "town", (text,))
        html = render_to_string("rate/sheet.html", sheet_context(sheet, ""))
        contexts.append(browser.new_context(**options))
        tab = contexts[-1].new_page()
        tab.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
        tab.route(
            "**/static/sumlab/*",
            lambda route: route.fulfill(path=ROOT / "annotate" / route.request.url.split("/", 3)[3]),
        )
        tab.goto("http://localhost/")

        def marked():
            found = []
            for mark in sheet.parse({"1-1": tab.locator("textarea").input_value()})["1-1"]:
                found.append((text[mark["start"] : mark["end"]], *mark["categories"]))
                if evidence := mark.get("evidence"):
                    found[-1] += (SOURCE[evidence["start"] : evidence["end"]],)
            return found

        return tab, marked

    yield open_sheet
    for context in contexts:
        context.close()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def word(within, text):
    return within.locator("span").get_by_text(text, exact=True).last


def test_offsets_survive_awkward_text_by_keyboard(show):
    tab, marked = show(AWKWARD)
    keys(tab, "1")
    expect(tab.get_by_text("Select the wrong words first")).to_be_visible()
    keys(tab, "ArrowRight", "Shift+ArrowRight", "1", "e", "End", "ArrowLeft", "Shift+ArrowLeft", "Enter")
    keys(tab, "Home", "ArrowDown", "ArrowRight", "Shift+ArrowRight", "2", "End", "3", "0")
    first = ("👩‍👩‍👧 Cafe\u0301", "unsupported", "cafe\u0301 opened")
    assert marked() == [first, ("שָׁלוֹם עולם", "contradicted"), (".", "wrong entity")]
    keys(tab, "Delete")
    assert len(marked()) == 2


def test_in_right_to_left_text_the_left_arrow_goes_on(show):
    tab, marked = show("ذهب الولد إلى 3 مدارس")
    keys(tab, "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft", "4")
    assert marked() == [("الولد إلى 3", "off topic")]


def test_a_drag_with_the_mouse_marks_whole_words(show):
    tab, marked = show(AWKWARD)
    summary = tab.locator(".marker .prose")
    first, last = (word(summary, each).bounding_box() for each in ("shut", "sign"))
    tab.mouse.move(first["x"] + first["width"] / 2, first["y"] + 8)
    tab.mouse.down()
    tab.mouse.move(last["x"] + last["width"] / 2, last["y"] + 8, steps=4)
    tab.mouse.up()
    expect(tab.locator("[data-hint]")).to_contain_text("sign”")
    assert "Choose a category" in tab.get_by_role("checkbox", name="No errors").evaluate(
        "box => box.validationMessage"
    )
    tab.get_by_role("button", name="contradicted").click()
    word(summary, "𝒳").dblclick()
    tab.get_by_role("button", name="wrong entity").click()
    assert marked() == [("𝒳", "wrong entity"), ("shut.\r\nThe שָׁלוֹם עולם sign", "contradicted")]


def test_two_taps_mark_the_words_between_them(show):
    tab, marked = show(AWKWARD, **PHONE)
    for each in ("fell", "עולם"):
        word(tab.locator(".marker .prose"), each).tap()
    tab.get_by_role("button", name="off topic").tap()
    tab.get_by_role("button", name="Add evidence").tap()
    word(tab.locator(".source"), "town").tap()
    assert not serious(tab)
    tab.get_by_role("button", name="Use as evidence").tap()
    assert marked() == [("עולם sign fell", "off topic", "town")]
    tab.get_by_role("button", name="Remove").tap()
    tab.get_by_role("checkbox", name="No errors").tap()
    assert marked() == []


@pytest.fixture(scope="module")
def links(site, account):
    """For each design, its study's address and three raters' links."""
    return json.loads(Lab(site.log.parent).python(MAKE_STUDIES))


def answer_by_keyboard(page):
    """The keys lead from one question to the next, so nothing here moves the focus."""
    while page.locator(".question.current").count():
        current = page.locator(".question.current")
        if current.locator(".marker").count():
            keys(page, "ArrowRight", "Shift+ArrowRight", "2", "e", "ArrowRight", "Enter", "Space")
        elif current.locator("textarea").count():
            page.keyboard.type("Number 1 is wrong.")
            return press(page, "Control+Enter")
        else:
            keys(page, "2")
    return press(page, "Enter")


def answer_by_touch(page):
    for marker in page.locator(".marker").all():
        marker.get_by_role("checkbox", name="No errors").tap()
    if page.locator(".marker").count():
        page.locator(".marker .prose span").first.tap()
        page.get_by_role("button", name="unsupported").first.tap()
    for scale in page.locator(".scale").all():
        scale.get_by_role("radio").first.tap()
    for box in page.get_by_role("textbox", name="Why").all():
        box.fill("They seem fine.")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    assert not serious(page)
    with page.expect_navigation():
        page.locator("#sheet .primary").tap()


@pytest.mark.parametrize("design", ["marks", "support", "mixed"])
def test_a_design_is_completed_by_keyboard_alone_and_on_a_phone(links, visitor, researcher, design):
    study, at_a_desk, on_a_phone, _ = links[design]
    for link, answer, options in ((at_a_desk, answer_by_keyboard, {}), (on_a_phone, answer_by_touch, PHONE)):
        page = visitor(link, **options)
        expect(page.get_by_role("link", name="Start")).to_be_focused()
        press(page, "Enter")
        while page.locator("#sheet").count():
            if page.locator("#lesson").count():
                assert not serious(page)
                press(page, "Enter")
            else:
                expect(page.get_by_role("alert")).to_have_count(0)
                answer(page)
        expect(page.get_by_role("heading", name="You have finished")).to_be_visible()

    rows = [json.loads(line) for line in researcher.request.get(study + "ratings.jsonl").text().splitlines()]
    scores = {
        kind: sorted(row["score"] for row in rows if row["scale"] == kind) for kind in ("marks", "support")
    }
    assert scores["marks"] == ([] if design == "support" else [0, 1, 1, 1])
    assert scores["support"] == ([] if design == "marks" else [0, 0, 100, 100])
    reasons = sorted(row["reason"] for row in rows if row["reason"])
    assert reasons == (["Number 1 is wrong.", "They seem fine."] if design == "mixed" else [])
    researcher.emulate_media(color_scheme="dark" if design == "support" else "light")
    for address in ("results/?criterion=3", "marks/"):
        researcher.goto(study + address)
        assert not serious(researcher)
    expect(researcher.locator("[data-marked] mark").first).to_be_visible()


def test_marks_and_sentences_come_back_from_a_draft(links, visitor):
    page = visitor(links["mixed"][3])
    click(page, "Start", "link")
    keys(page, "3", "ArrowRight", "4", "Space", "n")
    expect(page.locator("[data-status]")).to_have_text("Saved")
    expect(page.locator(".question.current")).to_have_count(1)
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.startsWith('sumlab:'))")
    other = visitor(links["mixed"][3])
    expect(other.locator("[data-marks] .badge")).to_have_text("off topic")
    expect(other.locator(".sentence").first.get_by_role("radio", name="No")).to_be_checked()

    # The first window does not know of this mark when it makes another.
    other.locator(".marker .prose").first.focus()
    keys(other, "End", "1")
    expect(other.locator("[data-status]")).to_have_text("Saved")
    page.locator(".marker .prose").first.focus()
    keys(page, "Home", "ArrowRight", "2")
    expect(page.locator("[data-version]")).to_contain_text("unsupported: “")
    page.get_by_role("button", name="Keep both").click()
    expect(page.locator("[data-marks] .badge")).to_have_count(3)
