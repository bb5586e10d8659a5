"""axe, on every kind of page, light and dark."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.steps import click, jobs_end, start_writing


def serious(page):
    found = Axe().run(
        page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
    )
    return [(page.url, each["id"], each["nodes"][0]["html"][:200]) for each in found.response["violations"]]


def test_the_researchers_pages(researcher):
    page, problems, seen, waiting = researcher, [], set(), ["/"]
    while waiting:
        path = waiting.pop()
        if (kind := re.sub(r"\d+|new/.*", "", path)) in seen or re.search(r"\.\w+$|^/(join|rate)/", path):
            continue
        seen.add(kind)
        assert page.goto(path).ok, path
        jobs_end(page)
        problems += serious(page)
        waiting += page.eval_on_selector_all("a[href^='/']", "links => links.map(link => link.pathname)")
    assert len(seen) > 18 and problems == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_participants_pages_on_a_phone(researcher, visitor, scheme):
    phone = {"color_scheme": scheme, "viewport": {"width": 360, "height": 740}}
    rater = visitor(researcher.get_by_role("link", name="Try it as a rater").get_attribute("href"), **phone)
    assert serious(rater) == []
    click(rater, "Start", "link")
    for page in (start_writing(researcher, visitor, **phone), rater):
        assert serious(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
