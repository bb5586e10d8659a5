"""What `sumlab score --faithfulness` adds: a score for each row, with the evidence for each sentence."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotate.formats.files import replacing
from annotate.formats.rows import Row
from annotate.management import base
from ctrlsum.text import is_english

if TYPE_CHECKING:
    from ctrlsum.metrics import ScoredOutput
    from ctrlsum.neural.entailment import Entailment


def require_article(row: Row, case: "ScoredOutput") -> None:
    if not case.request.article:
        raise row.error(
            "faithfulness needs an 'article'. Say which column that is with --map article=COLUMN."
        )
    if not is_english(case.request.article):
        row.count("Articles that may not be English, the only language that the faithfulness model reads")
    if case.request.control == "question":
        row.count("Answers to questions, whose faithfulness means little unless they are whole sentences")


def score_each(
    outputs: Sequence[tuple[Row, str, "ScoredOutput"]], model: "Entailment", out: Path | None
) -> None:
    """The model remembers what it has scored, so the figures for each system then cost nothing more."""
    with replacing(out) if out else nullcontext() as lines, base.progress_bar("Faithfulness") as progress:
        for done, (row, system, case) in enumerate(outputs):
            progress(done, len(outputs))
            made = _scored(case, model)
            if lines:
                # A wide table has a row here for each of its systems.
                named = {"system": system, "summary": case.summary} if system else {}
                line = {
                    **row.whole_row,
                    **{name: cell for name, cell in named.items() if name not in row.whole_row},
                    **made,
                }
                lines.write(json.dumps(line, default=str).encode() + b"\n")


def _scored(case: "ScoredOutput", model: "Entailment") -> dict[str, Any]:
    if case.failure:
        return {"faithfulness": None, "faithfulness_by_sentence": []}
    article, summary = case.request.article, case.text
    sentences = [
        {
            "sentence": summary[each.span.start : each.span.end],
            "score": round(each.score, 6),
            "passage": each.passage(article),
        }
        for each in model.sentences(article, summary)
    ]
    return {
        "faithfulness": round(model.score(article, summary), 6),
        "faithfulness_by_sentence": sentences,
        "faithfulness_signature": model.signature,
    }
