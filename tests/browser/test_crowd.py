"""A recruited rater from consent to code, and the API's example, against the running site."""

import os
import re
import subprocess
import sys

import pandas
from playwright.sync_api import expect

from tests import samples
from tests.browser.steps import click, press, serious
from tests.lab import ROOT


def test_a_recruited_rater_consents_qualifies_and_is_paid(researcher, visitor):
    page = researcher
    page.goto("/corpora/1/studies/new/factual/")
    for name in ("Entity-focused", "Lead-3"):
        page.get_by_label(name, exact=True).check()
    click(page, "Create")
    click(page, "Open study")
    click(page, "Crowd and pay", "link")
    page.get_by_label("Tasks for each person").fill("1")
    page.get_by_label("Currency").select_option("GBP")
    page.get_by_label("Reward for finishing").fill("1")
    page.get_by_label("Pay for each task").fill("0.40")
    page.get_by_label("Qualification questions").fill("What counts?\nMy opinion\n*The article")
    click(page, "Save")

    rater = visitor(page.get_by_label("Link for participants").input_value())
    assert serious(rater) == []
    for answer in ("My opinion", "The article"):  # The second try is the right one.
        rater.get_by_label(answer).check()
        rater.get_by_label("I agree").check()
        click(rater, "Start")
    click(rater, "Start", "link")
    while rater.locator("#sheet").count():
        if not rater.locator("#lesson").count():
            rater.keyboard.type("y" * rater.locator(".question").count())
        press(rater, "Enter")
    code = rater.locator("#code").inner_text()
    page.get_by_label("Find a person").fill(code)
    click(page, "Find")
    expect(page.get_by_role("row").last).to_contain_text(re.compile(r"Finished.*£1\.40", re.S))
    click(page, "Make a payments file")
    assert serious(page) == serious(rater) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download batch 1").click()
    file = pandas.read_csv(download.value.path(), dtype=str)
    assert file[["code", "total", "currency"]].values.tolist() == [[code, "1.40", "GBP"]]
    click(page, "Record as paid")
    expect(page.locator("#paid")).to_have_text("£1.40")
    expect(page.get_by_text("You owe")).to_have_count(0)
    page.locator("summary", has_text="Undo").click()
    click(page, "Nobody was paid from it")
    expect(page.locator("#owed")).to_have_text("£1.40")


def test_the_example_in_the_api_docs_runs(researcher, site, tmp_path):
    researcher.goto("/projects/1/tokens/")
    researcher.get_by_label("What it is for").fill("A script")
    click(researcher, "Make a token")
    env = {"SUMLAB_URL": site.url, "TOKEN": researcher.get_by_label("Your new token").input_value()}
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)
    samples.write_csv(tmp_path / "newts.csv", samples.newts_rows())
    subprocess.run(
        [sys.executable, "-c", example], env=os.environ | env, cwd=tmp_path, check=True, timeout=200
    )
    assert len(example.splitlines()) == 11 and len(pandas.read_parquet(tmp_path / "summaries.parquet")) == 6
    researcher.goto("/api/docs")
    expect(researcher.get_by_text("Start Import")).to_be_visible()
