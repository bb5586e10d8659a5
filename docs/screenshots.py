"""Retake the screenshots in docs/images from the demo, which runs in a throwaway home.

Run `.venv/bin/python -m docs.screenshots` in a checkout. It needs Chromium, and downloads the checks' models.
"""

import io
import tempfile
from pathlib import Path
from urllib.parse import urljoin

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.steps import click, jobs_end, open_study, press, stage
from tests.lab import PATIENCE, Lab, program
from tests.samples import ARTICLES

IMAGES = Path(__file__).with_name("images")
WIDTH = 1200


def save(page: Page, name: str, height: int = 720) -> None:
    """Save the top of the page, with few enough colours to keep the file small."""
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.wait_for_load_state()
    for plot in page.locator("img").all():
        plot.evaluate("image => { image.loading = 'eager'; return image.decode(); }")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)


def create_account(page: Page, link: str) -> None:
    page.goto(link)
    page.get_by_label("Username").fill("researcher")
    for box in page.get_by_label("Password").all():
        box.fill("a long pass 42")
    click(page, "Create account")


def follow_from_home(page: Page, name: str) -> None:
    """Open one of the home page's links in this tab."""
    page.goto("/")
    page.goto(page.get_by_role("link", name=name).get_attribute("href") or "")


def topics(page: Page) -> None:
    page.goto("/topic-models/1/")
    jobs_end(page)
    save(page, "topics", 900)


def writing(page: Page) -> None:
    follow_from_home(page, "Try it as a writer")
    click(page, "Start")
    first_sentence = page.locator("#article").inner_text().split(". ")[0]
    page.get_by_role("textbox").first.fill(f"{first_sentence}.")
    expect(page.locator(".editor mark")).to_be_visible()
    expect(page.locator("[data-status]")).to_have_text("Saved")
    save(page, "writing")


def review(page: Page) -> None:
    page.goto("/corpora/1/summaries/?verdict=pending")
    while page.locator("tbody a").count():
        page.wait_for_timeout(1000)
        page.reload()
    page.goto("/corpora/1/queue/")
    save(page, "review")
    page.goto("/corpora/1/policy/")
    save(page, "policy", 900)


def aspects(page: Page) -> None:
    page.goto("/corpora/1/aspects/")
    page.get_by_label("Aspects, one a line").fill("damage from storms and floods\ntravel and transport")
    click(page, "Find articles")
    jobs_end(page)
    save(page, "aspects", 900)


def process(page: Page) -> None:
    """A writer types one summary and pastes another with a chatbot's opening, and then revises it."""
    writer = page.context.browser.new_page()
    writer.clock.install()
    page.goto("/")
    writer.goto(urljoin(page.url, page.get_by_role("link", name="Try it as a writer").get_attribute("href")))
    click(writer, "Start")
    opening = writer.locator("#article").inner_text()[:40]
    article = next(each for each in ARTICLES if each["text"].startswith(opening))
    first, second = writer.get_by_role("textbox").all()
    first.focus()
    for word in article["reference"].split()[:12]:
        writer.keyboard.insert_text(f"{word} ")
        writer.clock.fast_forward(4000)
    first.fill(f"Certainly! Here is a summary: {article['reference']}")
    second.fill(article["summary"])
    writer.get_by_role("button", name="Submit").click()
    expect(writer.locator("#verdict:not(.pending)")).to_be_attached()
    if writer.get_by_role("link", name="Revise").count():
        click(writer, "Revise", "link")
    writer.get_by_role("textbox").first.fill(article["reference"])
    writer.get_by_role("button", name="Submit").click()
    expect(writer.locator("#verdict.pending")).to_be_attached()
    expect(writer.locator("#verdict:not(.pending)")).to_be_attached()
    page.goto("/corpora/1/summaries/")
    with page.expect_navigation():
        page.locator("tbody tr", has_text=article["reference"][:30]).get_by_role("link").first.click()
    save(page, "process", 1000)


def release(page: Page) -> None:
    page.goto("/corpora/1/releases/")
    click(page, "Make")
    jobs_end(page)
    save(page, "release", 800)


def generating(page: Page) -> None:
    """Use only a topic and extractive systems, so that no large summarizer has to run."""
    page.goto("/corpora/1/trainings/")
    save(page, "training", 640)

    page.goto("/corpora/1/playground/?article=1")
    page.get_by_label("Kind of control").select_option("topic")
    page.get_by_label("Your question or words").fill("trains, buses, roads")
    page.get_by_role("button", name="Go", exact=True).click()
    expect(page.locator("#outputs .prose")).to_have_count(2)
    save(page, "playground", 980)

    stage(page, "Outputs")
    page.get_by_label("Default").uncheck()
    page.get_by_label("Entity control").uncheck()
    page.get_by_label("Lead-3").check()
    page.get_by_label("LexRank").check()
    click(page, "Generate")
    jobs_end(page)
    save(page, "experiment", 680)


def rating(page: Page) -> None:
    follow_from_home(page, "Try it as a rater")
    click(page, "Start", "link")
    while "/practice/" in page.url:
        if not page.locator("#lesson").count():
            page.keyboard.type("3" * page.locator(".question").count())
        press(page, "Enter")
    save(page, "rating", 760)
    follow_from_home(page, "See a finished study")
    save(page, "results", 900)


def crowd(page: Page) -> None:
    """Recruit for a new study, and have one scripted rater finish it."""
    draft_study(page, "factual")
    click(page, "Open study")
    click(page, "Crowd and pay", "link")
    page.get_by_label("Currency").select_option("GBP")
    page.get_by_label("Reward for finishing").fill("1")
    page.get_by_label("Pay for each task").fill("0.40")
    click(page, "Save")
    ledger = page.url

    page.goto(page.get_by_label("Link for participants").input_value())
    page.get_by_label("I agree").check()
    click(page, "Start")
    click(page, "Start", "link")
    while page.locator("#sheet").count():
        page.keyboard.type("y" * page.locator(".question").count())
        press(page, "Enter")
    page.goto(ledger)
    save(page, "crowd", 900)


def draft_study(page: Page, design: str) -> None:
    page.goto(f"/corpora/1/studies/new/{design}/")
    for system in ("Entity-focused", "Lead-3"):
        page.get_by_label(system, exact=True).check()
    page.get_by_label("Start with a practice round").evaluate("box => box.checked = false")
    click(page, "Create")


def start_rating(page: Page) -> None:
    (link,) = open_study(page, ["Rater 1"])
    page.goto(link)
    click(page, "Start", "link")


def side_by_side(page: Page) -> None:
    draft_study(page, "pair")
    start_rating(page)
    save(page, "side-by-side", 640)


def marking(page: Page) -> None:
    draft_study(page, "marks")
    start_rating(page)
    for key in ("ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "4"):
        page.keyboard.press(key)
    save(page, "marking", 640)


def administration(page: Page) -> None:
    for address, name, height in (
        ("/", "home", 1120),
        ("/projects/1/", "project", 640),
        ("/status/", "status", 520),
    ):
        page.goto(address)
        save(page, name, height)


def main() -> None:
    expect.set_options(timeout=PATIENCE * 1000)
    with (
        tempfile.TemporaryDirectory() as home,
        Lab(Path(home)).up("--demo") as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))
        page = browser.new_page(base_url=site.url, reduced_motion="reduce")
        page.set_default_timeout(60_000)
        create_account(page, site.setup_link)
        for take in (topics, writing, review, release, generating, rating, crowd, administration):
            take(page)
        side_by_side(page)
        marking(page)
        aspects(page)
        process(page)


if __name__ == "__main__":
    main()
