"""Submit-to-verdict time and the checks worker's memory, over HTTP against a real `sumlab up`.

Run `python benchmarks/verdict.py [NEWTS.csv] [--submissions N]` on a quiet machine.
"""

import argparse
import html
import re
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.lab import Lab, wait_for  # noqa: E402
from tests.samples import read_csv  # noqa: E402

OPEN = """
import time
from annotate.actions import campaigns
from ctrlsum.checks import POLICIES
while not TopicSet.objects.get().artifact_id:
    time.sleep(0.5)
policy = POLICIES["default"]
plan = campaigns.CampaignPlan("Timing", "Write.", policy, imported_pairs=True, articles={articles})
print(reverse("join", args=[campaigns.open_campaign(Corpus.objects.get(), plan).pool.key]))
"""


def submit(client: httpx.Client, link: str, rows: list[dict[str, str]]) -> float:
    """Seconds from a new writer's submit, with the file's summaries for their article, to their verdict."""
    client.cookies.clear()
    client.get(link)
    page = client.post(link, data={"csrfmiddlewaretoken": client.cookies["csrftoken"]})
    shown = " ".join(html.unescape(page.text).split())
    row = next(row for row in rows if " ".join(row["article"].split()) in shown)
    start = time.perf_counter()
    reply = client.post(
        page.url, data={"number": 1, "summary1": row["summary1"], "summary2": row["summary2"]}
    )
    while "Checking them now" in reply.text:
        time.sleep(0.1)
        reply = client.get(page.url)
    assert 'id="verdict"' in reply.text
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT.parent / "shared/data/newts/dev.csv")
    parser.add_argument("--submissions", type=int, default=40)
    options = parser.parse_args()
    rows = read_csv(options.file)
    with tempfile.TemporaryDirectory() as home:
        lab = Lab(Path(home))
        lab.run("ingest", options.file.resolve(), "--corpus", "news")
        with lab.up() as site, httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as client:
            link = lab.python(
                "from django.urls import reverse" + OPEN.format(articles=options.submissions + 1)
            )

            def is_open() -> bool:
                time.sleep(1)
                return "Start" in client.get(link).text

            wait_for(is_open, "the campaign to open", 900)
            _warm_up, *seconds = (submit(client, link, rows) for _ in range(options.submissions + 1))
            status = Path(f"/proc/{site.child('worker', 'checks').pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024
    print(f"{len(seconds)} submissions: median {np.median(seconds):.2f} s, 95th percentile", end=" ")
    print(f"{np.percentile(seconds, 95):.2f} s. Checks worker's peak memory: {peak:,.0f} MB.")


if __name__ == "__main__":
    main()
