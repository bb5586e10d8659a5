"""Generation beside stock transformers and bare CTranslate2, and the time that oracle keywords take.

Run `python benchmarks/generation.py [--articles N] [--model NAME]` on a quiet machine. All get the same
model, articles and beam search. `fast` rounds to int8, which changes most summaries, so a small sample says
little about its ROUGE.
"""

import argparse
import gzip
import json
import resource
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import ctranslate2
import numpy as np
from scipy.stats import bootstrap
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from ctrlsum.control import Request, oracle_value
from ctrlsum.metrics.overlap import rouge
from ctrlsum.neural.generation import converted
from ctrlsum.systems import load
from ctrlsum.systems.baselines import PLAIN

DATA = Path(__file__).resolve().parents[2] / "shared/data/cnndm/articles.jsonl.gz"
SINGLES = 3


def stock(model: str) -> Callable[[list[str]], list[str]]:
    """Summarize with transformers' own `generate`, one article at a time."""
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSeq2SeqLM.from_pretrained(model)

    def summarize(article: str) -> str:
        output = network.generate(
            **tokenizer(article, truncation=True, max_length=1024, return_tensors="pt"),
            forced_bos_token_id=tokenizer.bos_token_id,
            early_stopping=True,
            num_beams=PLAIN.beams,
            min_length=PLAIN.min_tokens + 1,
            max_length=PLAIN.max_tokens + 1,
            length_penalty=PLAIN.length_penalty,
            no_repeat_ngram_size=PLAIN.no_repeat,
        )
        return tokenizer.decode(output[0], skip_special_tokens=True)

    return lambda articles: list(map(summarize, articles))


def bare(model: str) -> Callable[[list[str]], list[str]]:
    """Summarize with CTranslate2 alone, on the same converted model."""
    tokenizer = AutoTokenizer.from_pretrained(model)
    translator = ctranslate2.Translator(str(converted(model, "float32")), compute_type="float32")

    def summarize(articles: list[str]) -> list[str]:
        encoded = tokenizer(articles, truncation=True, max_length=1024).input_ids
        results = translator.translate_batch(
            list(map(tokenizer.convert_ids_to_tokens, encoded)),
            target_prefix=[[tokenizer.bos_token]] * len(articles),
            max_batch_size=8,
            beam_size=PLAIN.beams,
            min_decoding_length=PLAIN.min_tokens,
            max_decoding_length=PLAIN.max_tokens,
            length_penalty=PLAIN.length_penalty,
            no_repeat_ngram_size=PLAIN.no_repeat,
        )
        ids = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return tokenizer.batch_decode(ids, skip_special_tokens=True)

    return summarize


def ours(model: str) -> Callable[[list[str]], list[str]]:
    system = load(model)
    return lambda articles: [output.text for output in system.summarize(list(map(Request, articles)))]


def fast(model: str) -> Callable[[list[str]], list[str]]:
    return ours(f"{model},backend=fast")


def keyword_seconds(rows: list[dict[str, Any]]) -> float:
    start = time.perf_counter()
    for row in rows:
        oracle_value("keywords", row["article"], row["highlights"])
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=100)
    parser.add_argument("--model", default="facebook/bart-large-cnn")
    parser.add_argument("--also", nargs="*", choices=["fast", "bare"], default=["fast", "bare"])
    options = parser.parse_args()
    with gzip.open(DATA) as file:
        every = list(map(json.loads, file))
    rows = [row for row in every if row["split"] == "test"][::5][: options.articles]
    print(
        f"{len(rows)} articles of {fmean(len(row['article'].split()) for row in rows):.0f} words on average"
    )
    rouge_l, written = {}, {}
    compared = [ours, *({"fast": fast, "bare": bare}[name] for name in options.also)]
    for make in (*compared, stock):
        summarize = make(options.model)
        summarize(["A first call pays for setting things up."])
        start, cpu = time.perf_counter(), time.process_time()
        for row in rows[:SINGLES]:
            summarize([row["article"]])
        alone = time.perf_counter() - start
        cores = (time.process_time() - cpu) / alone
        print(f"{make.__name__}: {alone / SINGLES:.2f} s for one request alone, on {cores:.1f} cores")
        start = time.perf_counter()
        texts = written[make] = summarize([row["article"] for row in rows])
        seconds = (time.perf_counter() - start) / len(rows)
        scores = [rouge(row["highlights"], text) for row, text in zip(rows, texts, strict=True)]
        figures = ", ".join(
            f"{name} {100 * fmean(score[name] for score in scores):.2f}" for name in scores[0]
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{make.__name__}: {seconds:.2f} s an article, {figures}, peak so far {peak:.1f} GB", flush=True
        )
        rouge_l[make] = np.array([100 * each["rougeL"] for each in scores])
        del summarize
    for make in compared:
        same = sum(a.strip() == b.strip() for a, b in zip(written[make], written[stock], strict=True))
        print(f"{make.__name__} wrote stock's very text for {same} of {len(rows)}")
        gaps = rouge_l[make] - rouge_l[stock]
        low, high = bootstrap([gaps], np.mean, method="percentile", rng=0).confidence_interval
        print(f"ROUGE-L, {make.__name__} less stock: {gaps.mean():+.2f} ({low:+.2f} to {high:+.2f})")
    for step in (40, 4):
        print(f"Oracle keywords for {len(every[::step]):,} articles: {keyword_seconds(every[::step]):.2f} s")


if __name__ == "__main__":
    main()
