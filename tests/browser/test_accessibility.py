"""axe, on every kind of page, light and dark."""

import re

import pytest

from tests.browser.steps import click, jobs_end, serious, start_writing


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
