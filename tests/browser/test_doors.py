"""From an empty installation to raters' links, and a rater's scales on a phone."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from annotate.designs import Criterion, Page, Sheet
from tests import samples
from tests.browser.conftest import WAIT
from tests.browser.steps import click, serious
from tests.lab import ROOT, Lab


@pytest.mark.drill
def test_one_file_of_outputs_becomes_raters_links_in_three_screens(browser, tmp_path):
    with Lab(tmp_path / "home").up() as site, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(WAIT)
        page.goto(site.setup_link)
        page.get_by_label("Username").fill("lead")
        for box in page.get_by_label("Password").all():
            box.fill("a long pass 42")
        screens = []
        page.on("load", lambda loaded: screens.append(urlsplit(loaded.url).path))
        click(page, "Create account")

        assert serious(page) == []
        page.get_by_label("One file of outputs").set_input_files(samples.whole_outputs_file(tmp_path))
        click(page, "Choose a design")

        assert serious(page) == []
        page.get_by_role("radio", name="Factual correctness").check()
        page.get_by_label("Raters’ names").fill("Ann\nBen")
        click(page, "Open the study and get links")

        links = [page.get_by_label(f"Link for {name}").input_value() for name in ("Ann", "Ben")]
        assert screens == ["/", "/corpora/1/evaluate/", "/studies/1/links/"]
        assert len(set(links)) == 2
        rater = context.new_page()
        rater.goto(links[1])
        click(rater, "Start", "link")
        expect(rater.locator("#sheet")).to_contain_text("Factually correct")


SCALES = [
    ("Unreadable", "Poor", "Fair", "Good", "Flawless"),
    ("Incomprehensible", "Ungrammatical", "Understandable", "Comfortable", "Indistinguishable"),
    ("Nothing in it is about the topic", "", "", "", "Every sentence is about the topic"),
    ("Incomprehensible", *[""] * 8, "Excellent"),
    ("Disagree strongly", "", "", "Neither", "", "", "Agree strongly"),
    tuple(f"Level {number} of correctness" for number in range(10)),
]
# The words that are spread over two lines, and the buttons that reach past their card or their own border.
FAULTS = """() => [...document.querySelectorAll(".scale label")].flatMap((label) => {
  const [box, card] = [label, label.closest(".card")].map((each) => each.getBoundingClientRect());
  const faults = box.right > card.right - 8 || label.scrollWidth > label.clientWidth ? [label.innerText] : [];
  for (const node of [...label.childNodes].filter((each) => each.nodeType === Node.TEXT_NODE)) {
    for (const word of node.data.matchAll(/\\S+/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(word[0]);
    }
  }
  return faults;
})"""


@pytest.mark.parametrize("width", [320, 360, 412, 700, 900])
@pytest.mark.drill
def test_no_anchor_breaks_mid_word_and_no_button_overruns_its_card(browser, width):
    cards = ""
    for anchors in SCALES:
        asked = Page((Criterion("Clarity", "How clear?", anchors=anchors),))
        (question,) = Sheet(asked, "", "none", "", ("A text.",)).questions
        buttons = question.kind.field(question, "")
        cards += f'<div class="card"><fieldset class="question">{buttons}</fieldset></div>'
    with browser.new_context(viewport={"width": width, "height": 740}) as context:
        page = context.new_page()
        panes = f'<div class="pane source"></div><form class="pane">{cards}</form>'
        page.set_content(f'<!DOCTYPE html><main class="desk">{panes}</main>')
        page.add_style_tag(path=ROOT / "annotate/static/sumlab/site.css")
        assert page.locator(".scale label").count() == sum(map(len, SCALES))
        assert page.evaluate(FAULTS) == []
