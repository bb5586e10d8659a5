"""The whole loop, with real workers and real models."""

import statistics

from playwright.sync_api import expect

from tests import samples
from tests.browser.steps import click, jobs_end, open_study, press, rate_by_keyboard, stage


def test_from_articles_to_results(researcher, visitor, tmp_path):
    page = researcher
    page.get_by_label("Corpus name").fill("Loop")
    page.get_by_label("Articles or a NEWTS file").set_input_files(samples.articles_file(tmp_path))
    click(page, "Upload")
    click(page, "Import")
    expect(page.get_by_text("Added: articles 24")).to_be_visible()

    click(page, "Go to Topics", "link")
    page.get_by_label("Number of topics").fill("8")
    click(page, "Fit topics")
    page.get_by_role("link", name="8 topics").click()
    for topic in page.locator(".topic").all():
        phrases = topic.get_by_label("Phrases")
        phrases.fill(phrases.input_value() + ", as named")
        expect(topic.get_by_role("status")).to_have_text("Saved")
    page.get_by_label("Each topic's share").fill("0.01")
    expect(page.locator("#selection")).to_contain_text("above 0.01 each")
    click(page, "Use this selection")

    click(page, "Open campaign")
    expect(page.locator("#state")).to_have_text("Open")
    writer = visitor(page.get_by_label("Link for writers").input_value())
    click(writer, "Start")
    expect(writer.locator("#topic1")).to_contain_text("as named")
    article = next(a for a in samples.ARTICLES if a["text"] == writer.locator("#article").inner_text())
    first, second = writer.get_by_role("textbox").all()
    first.fill(article["text"].split(". ")[0] + ".")
    second.fill("Too short.")
    expect(writer.locator("#hint1")).to_contain_text("We counted 1.")
    expect(writer.locator(".editor mark")).to_contain_text(article["text"][:40])
    expect(writer.locator("[data-status]")).to_have_text("Saved")
    writer.get_by_role("button", name="Submit").click()
    expect(writer.locator("#verdict")).to_contain_text("needs a change")
    expect(writer.locator("[data-box]").last).to_contain_text("at least 3 sentences")

    # Pasted, so that the filters ask for review at the least.
    texts = [
        f"{article['reference']} {article['summary']}",
        f"{article['summary']} It made the news. People took note.",
    ]
    first.fill(texts[0])
    second.fill(texts[1])
    writer.get_by_role("button", name="Submit").click()
    expect(writer.locator("#verdict")).not_to_contain_text("2 more times")
    expect(writer.locator("#verdict")).not_to_contain_text("Checking")

    stage(page, "Review")
    for text, key, verdict in zip(texts, "ar", ("Accepted", "Rejected"), strict=True):
        with page.expect_navigation():
            page.get_by_role("row").nth(1 + texts.index(text)).get_by_role("link").click()
        press(page, key)
        expect(page.locator("#verdict")).to_have_text(verdict)
        click(page, "Back to the list", "link")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export accepted").click()
    (row,) = samples.read_csv(download.value.path())
    assert (row["docId"], row["summary1"], row["summary2"]) == (article["id"], texts[0], "")

    stage(page, "Outputs")
    page.get_by_label("Articles", exact=True).fill("2")
    page.get_by_label("Default").uncheck()
    page.get_by_text("More options").last.click()
    page.get_by_label("Other systems").fill("default:google-t5/t5-small")
    click(page, "Generate")
    jobs_end(page)
    expect(page.locator("[data-table=entity] tbody")).to_contain_text("100.0")
    with page.expect_navigation():
        page.locator("button[value=entity]").click()
    jobs_end(page)

    def keys(screen, best):
        assert "t5-small" not in screen.content()
        entity = screen.locator(".request strong").inner_text()
        shown = screen.locator("#sheet .card .prose").all_inner_texts()
        return "".join(2 * (best if entity in text else "2") for text in shown)

    for link, best in zip(open_study(page, ["Ann", "Ben", "Cy"]), "545", strict=True):
        rate_by_keyboard(visitor(link), lambda screen, best=best: keys(screen, best))

    click(page, "Results", "link")
    click(page, "Pool the groups", "link")
    with page.expect_download() as download:
        page.get_by_role("link", name="Raw ratings").click()
    ratings = samples.read_csv(download.value.path())
    assert len({rating["rater"] for rating in ratings}) == 3
    ours = [
        r
        for r in ratings
        if r["system"].endswith("(entity control)") and r["criterion"] == "Control Accuracy"
    ]
    medians = [
        statistics.median(int(r["score"]) for r in ours if r["item"] == item)
        for item in {r["item"] for r in ours}
    ]
    assert len(ours) == 3 * len(medians) and max(medians) == 5
    expect(page.locator("[data-table=paper] tbody tr").first).to_contain_text(
        f"{statistics.mean(medians):.2f}"
    )
    expect(page.locator("[data-table=pairs]")).to_contain_text("Welch's p")
