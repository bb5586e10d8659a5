"""A corpus's summaries in the NEWTS layout."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any

from annotate.formats.newts import Brief, write_newts
from annotate.models import Corpus
from annotate.queries.summaries import accepted, current


def write_corpus(corpus: Corpus, file: IO[bytes], *, everything: bool = False) -> dict[str, Any]:
    """Write the accepted summaries, or all, in the order of their arrival. Returns the export's manifest.

    A row with one such summary has the other's cell empty. `file` must be readable too, for the checksum.
    """
    summaries = current(corpus) if everything else accepted(corpus)
    summaries = summaries.select_related("submission__task__article").defer(
        "submission__task__article__features"
    )
    verdicts: Counter[str] = Counter()
    labels: set[str] = set()

    def rows() -> Iterator[tuple[str, str, str, str, tuple[Brief, Brief], list[str]]]:
        for submission, pair in groupby(summaries.iterator(500), lambda summary: summary.submission):
            texts = ["", ""]
            for summary in pair:
                texts[summary.which - 1] = summary.text
                verdicts[summary.verdict] += 1
            # An imported row keeps its index, unless another file's row has taken it.
            label, spare = submission.row_label, len(labels)
            while not label or label in labels:
                label, spare = str(spare), spare + 1
            labels.add(label)
            article = submission.task.article
            yield label, submission.assignment, article.key, article.text, submission.task.briefs, texts

    write_newts(file, rows())
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    return {
        "corpus": corpus.name,
        "format": "newts",
        "rows": len(labels),
        "summaries": verdicts.total(),
        "verdicts": dict(sorted(verdicts.items())),
        "sha256": digest,
    }


def why_empty(corpus: Corpus) -> str:
    if current(corpus).exists():
        return "No summary is accepted yet. Review some, or export all of them."
    return "The corpus has no summaries yet. Open a campaign, or import a NEWTS file."
