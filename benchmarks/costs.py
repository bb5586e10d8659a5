"""What small but awkward inputs cost, beside ordinary ones of the same kind.

Run `python benchmarks/costs.py`. Each input is sent to the site in a process of its own, which has already
served an ordinary one. The time is that of the CPU, and includes any job that the input starts.
"""

import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"

import django  # noqa: E402

django.setup()

import openpyxl  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.core.files.uploadedfile import SimpleUploadedFile  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.test import Client  # noqa: E402
from django.urls import reverse  # noqa: E402

from annotate.actions import work  # noqa: E402
from annotate.actions.imports import ingest  # noqa: E402
from annotate.actions.projects import project_named  # noqa: E402
from annotate.errors import Refused  # noqa: E402
from annotate.formats.datasets import TABLES, WRITERS  # noqa: E402
from annotate.models import Role  # noqa: E402
from tests import build, costly, samples  # noqa: E402

Send = Callable[[], object]
SITE = Client(headers={"Host": "localhost"})


def summaries(folder: Path, name: str) -> tuple[Send, Send]:
    campaign = build.campaign(folder, writers_per_article=2)
    texts = {
        "emoji": "😀" * 10_000,
        "Han": "漢" * 10_000,
        "sentence": "word " * 2000,
        "form": "a" * 3 * 10**6,
    }

    def submit(first: str, second: str) -> Send:
        lease = work.claim(build.writer(campaign))

        def send() -> None:
            form = {"number": 1, "summary1": first, "summary2": second}
            SITE.post(reverse("task", args=[lease.enrolment.key, lease.pk]), form)
            build.run_jobs("check")

        return send

    # The models remember a sentence that they have read, so the ordinary pair differs from the first.
    other = samples.DEMO["submissions"][1]["summaries"]
    return submit(*other), submit(*[texts[name]] * 2) if name else submit(*samples.GOOD)


def workbooks(folder: Path, name: str) -> tuple[Send, Send]:
    study = build.study(folder, items=24)

    def upload(rater: Any, change: Callable[[bytes], bytes]) -> Send:
        page = reverse("spreadsheet", args=[rater.key])
        book = openpyxl.load_workbook(io.BytesIO(SITE.post(page, {"download": ""}).content))
        for row in book["Part 1"].iter_rows(min_row=2):
            for cell in row[5:-1]:
                cell.value = 3
        book.save(file := io.BytesIO())
        sent = SimpleUploadedFile("mine.xlsx", change(file.getvalue()))
        return lambda: SITE.post(page, {"form": "SpreadsheetForm", "file": sent})

    def spoilt(content: bytes) -> bytes:
        return costly.ten_million_cells(content, "xl/worksheets/sheet2.xml")

    first, second = build.invite(study, 2)
    return upload(first, bytes), upload(second, spoilt if name else bytes)


def imports(ending: str, ordinary: Callable[[], bytes], **awkward: Callable[[], bytes]) -> Callable:
    def prepare(folder: Path, name: str) -> tuple[Send, Send]:
        def importing(corpus: str, content: bytes) -> Send:
            (path := folder / f"{corpus}.{ending}").write_bytes(content)
            return lambda: ingest(path, corpus)

        return importing("first", ordinary()), importing("second", awkward.get(name, ordinary)())

    return prepare


def articles_as(ending: str) -> Callable[[], bytes]:
    """The 24 articles of the demo."""
    empty = dict.fromkeys(TABLES["articles"])

    def make() -> bytes:
        rows = [empty | {"article_id": each["id"], "article": each["text"]} for each in samples.ARTICLES]
        WRITERS[ending](file := io.BytesIO(), "articles", rows)
        return file.getvalue()

    return make


def pages(folder: Path, name: str) -> tuple[Send, Send]:
    study = build.study(folder)
    build.invite(study, 1000 if name else 100)
    lead = User.objects.create_superuser("lead")
    project_named().members.get_or_create(user=lead, role=Role.OWNER)
    SITE.force_login(lead, "django.contrib.auth.backends.ModelBackend")
    return (lambda: SITE.get(study.get_absolute_url()),) * 2


XLSX = {
    "bold": costly.bold_far_down,
    "last": costly.data_on_the_last_row,
    "cell": lambda: costly.one_huge_cell(900),
    "column": costly.reference_in_column_303,
}
# For each kind of input, how it is prepared, and the names of its awkward cases.
KINDS = {
    "summaries": (summaries, ["emoji", "Han", "sentence", "form"]),
    "rater's workbook": (workbooks, ["cells"]),
    "xlsx": (imports("xlsx", articles_as("xlsx"), **XLSX), list(XLSX)),
    "parquet": (imports("parquet", articles_as("parquet"), repeated=costly.repeated_text), ["repeated"]),
    "csv": (imports("csv", articles_as("csv"), quoted=lambda: costly.quoted_article(5 * 10**6)), ["quoted"]),
    "study page": (pages, ["1,000 raters"]),
}


def measure(kind: str, name: str) -> None:
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder:
        warm_up, send = KINDS[kind][0](Path(folder), name)
        warm_up()
        start = time.process_time()
        try:
            send()
        except Refused as error:
            print(error, file=sys.stderr)
        seconds = time.process_time() - start
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))


def main() -> None:
    for kind, (_, names) in KINDS.items():
        for name in ["", *names]:
            done = subprocess.run([sys.executable, __file__, kind, name], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            seconds, megabytes = json.loads(done.stdout)
            print(
                f"{kind}, {name or 'ordinary'}: {1000 * seconds:.0f} ms, peak {megabytes:.0f} MB", flush=True
            )


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
