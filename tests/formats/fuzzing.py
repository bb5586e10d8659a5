"""Feeds damaged files to our readers. Run as a program, with a seed and a count, under a cap on memory.

A reader may accept a file or refuse it, and nothing else. A file that takes over `SECONDS` of CPU is a fault.
"""

import csv
import io
import json
import random
import resource
import signal
import sys
import tempfile
import traceback
import zipfile
from pathlib import Path

import django

GIGABYTES, SECONDS = 3, 10
HEADER = ["id", "article", "system", "summary", "rater", "criterion", "score"]
ROWS = [
    [
        f"a{item}",
        f"Ferry {item} will run, the board said.",
        system,
        "It will run.",
        rater,
        "Fluency",
        3 + item,
    ]
    for item in (1, 2)
    for system in ("alpha", "beta")
    for rater in ("r1", "r2")
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
PIECES = [
    *(b'"', b",", b"\n", b"\r", b"\t", b"\0", b"\xff\xfe", b"\\ud800", b"[", b"{", b"null", b"NaN", b"1e999"),
    *(b"-1", b"9" * 5000, b"[" * 5000, b"[]", b"{}", b"true", b"<row>", b'r="A99999999"', b't="s"', b't="d"'),
]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def sound_files():
    import openpyxl
    import pyarrow.parquet

    csv.writer(text := io.StringIO()).writerows([HEADER, *ROWS])
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.save(workbook := io.BytesIO())
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist(RECORDS), parquet := io.BytesIO(), compression="none"
    )
    story = b"The ferry will run.\n\n@highlight\n\nIt runs"
    result = {"from_name": "Fluency", "type": "rating", "value": {"rating": 3}}
    tasks = [{"data": each, "annotations": [{"completed_by": 1, "result": [result]}]} for each in RECORDS]
    return {
        "t.csv": text.getvalue().encode(),
        "t.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
        "t.json": json.dumps(RECORDS).encode(),
        "labelstudio.json": json.dumps(tasks).encode(),
        "t.xlsx": workbook.getvalue(),
        "t.parquet": parquet.getvalue(),
        "t.story": story,
        "t.zip": zipped({"a.story": story, "b.txt": b"The mill was sold."}),
    }


def damaged(content, chance):
    if content[:2] == b"PK" and chance.random() < 0.8:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice([each for each in members if "theme" not in each])
        return zipped(members | {name: damaged(members[name], chance)})
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 1, 3, 20, 10**6])
        middle = chance.choice([b"", chance.randbytes(1), chance.choice(PIECES), content[start:end] * 2])
        content = content[:start] + middle + content[end:]
    return content


def too_slow(*_):
    raise SystemError(f"It took over {SECONDS} seconds.")


def main(seed, count):
    django.setup()
    from annotate.errors import Refused
    from annotate.formats.articles import read_articles
    from annotate.formats.mapped import Mapped
    from annotate.formats.outputs import read_outputs
    from annotate.formats.ratings import read_ratings_table
    from annotate.formats.studies import read_study

    readers = [read_articles, read_outputs, read_study, lambda source: [read_ratings_table(source, None)]]

    files, chance, faults, accepted = sound_files(), random.Random(seed), {}, 0
    resource.setrlimit(resource.RLIMIT_DATA, (GIGABYTES * 2**30,) * 2)
    signal.signal(signal.SIGVTALRM, too_slow)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            path = Path(folder, chance.choice(list(files)))
            path.write_bytes(damaged(files[path.name], chance))
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
            try:
                list(chance.choice(readers)(Mapped(path)))
                accepted += 1
            except Refused:
                pass
            except Exception as error:
                faults.setdefault(f"{path.name}: {type(error).__name__}", (number, traceback.format_exc(-3)))
    print(json.dumps({"accepted": accepted, "faults": faults}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
