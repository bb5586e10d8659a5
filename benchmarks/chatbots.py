"""How often the `chatbot` check flags people's summaries, and how often it flags a chat model's.

Run `python benchmarks/chatbots.py`. It needs no model.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from ctrlsum.checks import POLICIES, chatbot
from ctrlsum.checks.framing import framing

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
Row = dict[str, Any]


def lines(name: str) -> list[Row]:
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


def pairs_on_one_article(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    by_article = defaultdict(list)
    for row in rows:
        by_article[row["article"]].append(row)
    return [pair for group in by_article.values() for pair in permutations(group, 2)]


def is_close(sent: Row, compared: Row) -> bool:
    concern = chatbot.likeness_to_model(sent["summary"], sent["article"], compared["summary"])
    return POLICIES["default"].outcome("chatbot", concern.score) != "pass"


def report(name: str, flags: Sequence[bool]) -> None:
    print(f"{name}: {sum(flags):,} of {len(flags):,} flagged ({sum(flags) / len(flags):.1%})")


def main() -> None:
    writers = lines("crowd/freelance_summaries_dev.jsonl")
    crowd = lines("newts/train_summaries.jsonl")
    models = lines("faithfulness/faithbench_dev.jsonl")
    report("Framing, people", [bool(framing(row["summary"])) for row in writers + crowd])
    report("Framing, chat models", [bool(framing(row["summary"])) for row in models])
    report("Wording, a person beside another", [is_close(*pair) for pair in pairs_on_one_article(writers)])
    pairs = pairs_on_one_article(models)
    report("Wording, a model beside another", [is_close(*pair) for pair in pairs])
    llamas = [pair for pair in pairs if all("Llama" in row["system"] for row in pair)]
    report("Wording, Llama 3.1 beside its other size", [is_close(*pair) for pair in llamas])


if __name__ == "__main__":
    main()
