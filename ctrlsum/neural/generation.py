"""Beam search: in torch, exactly as transformers does it, or on a CPU through CTranslate2."""

import hashlib
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import cached_file

from ctrlsum.neural import (
    convolutional,  # noqa: F401 (Importing it lets transformers load such a model.)
    devices,
)
from ctrlsum.neural.fetching import announce
from ctrlsum.neural.runtime import keep_memory
from ctrlsum.neural.shared_source import SharedSource

MAX_SOURCE = 1024
MAX_OPENING = 128
BATCH = 16
MANY_SOURCES = 4
CONVERTIBLE = ("bart", "pegasus", "t5")
BATCH_TOKENS = 6144
GPU_BATCH_TOKENS = 16_384

Ids = list[int]
Bias = Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Decoding:
    """Beam search settings, by default CTRLsum's. All are passed, to override a checkpoint's own."""

    beams: int = 4
    keep: int = 1
    min_tokens: int = 1
    max_tokens: int = 140
    length_penalty: float = 1.0
    no_repeat: int = 3

    def __str__(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in vars(self).items())


def seq2seq_config(model: str) -> Any:
    announce(model, "to summarize")
    config = AutoConfig.from_pretrained(model, trust_remote_code=False)
    if not config.is_encoder_decoder:
        raise ValueError(f"{model} is not a sequence-to-sequence model, such as BART or T5.")
    return config


def task_prefix(config: Any) -> str:
    """The words that a model such as T5 expects before an article, or an empty string."""
    tasks = getattr(config, "task_specific_params", None) or {}
    return tasks.get("summarization", {}).get("prefix", "")


def source_limit(config: Any, wanted: int) -> int:
    """`wanted` tokens, or fewer if the model has fewer positions."""
    positions = getattr(config, "max_position_embeddings", 10**6)
    if hasattr(config, "ngram"):  # This is ProphetNet, whose positions start after its padding index.
        positions -= 2
    return min(wanted, positions)


def placed(kind: Any, model: str) -> Any:
    """Load a model of this transformers class on the chosen device, in the precision that suits both."""
    config = AutoConfig.from_pretrained(model, trust_remote_code=False)
    precision = devices.generating_precision(config.model_type)
    return kind.from_pretrained(model, trust_remote_code=False, dtype=precision).to(devices.chosen().name)


class Generator:
    """A model by hub name or folder.

    `backend` is by default "torch". "ctranslate2" scores beams a little differently, which changes some
    summaries. "fast" is CTranslate2 in int8 where it can run, which changes most.

    `bos` is whether a BART was trained to begin with <s>. The released CTRLsum was not.
    """

    def __init__(
        self, model: str, backend: str | None = None, *, source_tokens: int = MAX_SOURCE, bos: bool = True
    ) -> None:
        config = seq2seq_config(model)
        self.tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        self.task = task_prefix(config)
        self.limit = source_limit(config, source_tokens)
        self.first = [self.tokenizer.bos_token_id] if bos and config.model_type == "bart" else []
        convertible = config.model_type in CONVERTIBLE and not devices.chosen().is_gpu
        self.backend = backend or "torch"
        if backend == "fast":
            self.backend = "ctranslate2" if convertible else "torch"
        self.model: Any
        if self.backend == "ctranslate2":
            precision = "int8" if backend == "fast" else "float32"
            self._load = partial(
                ctranslate2.Translator, str(converted(model, precision)), compute_type=precision
            )
            self._use_lanes(1)
        else:
            self.lanes = 1
            self.model = placed(AutoModelForSeq2SeqLM, model)
            self._shared = SharedSource(self.model)
            precision = str(self.model.dtype).removeprefix("torch.")
        keep_memory()
        self.signature = f"backend:{self.backend},{precision}|source:{self.limit}"

    def _use_lanes(self, lanes: int) -> None:
        """Share the cores among this many batches at once. CTranslate2 must load the model again for it."""
        self.lanes = lanes
        self.model = None  # So that two copies are never in memory.
        self.model = self._load(inter_threads=lanes, intra_threads=torch.get_num_threads() // lanes)

    def fits(self, source: str) -> bool:
        """Whether the model reads the whole source."""
        return len(self._encode(source, self.limit + 1)) <= self.limit

    def generate(
        self,
        sources: Sequence[str],
        decoding: Decoding,
        openings: Sequence[str] = (),
        *,
        strip: bool = False,
        biases: Sequence[Bias] = (),
    ) -> list[list[str]]:
        """For each source its `keep` best summaries, the likeliest first, each starting with its opening.

        With `strip`, an opening is a prompt: its tokens are taken off again, and count towards no limit.
        In torch, a word's bias is added to its first token's log-probability; a reward counts only once.
        """
        encoded = [self._encode(source, self.limit) for source in sources]
        forced = [
            self.first + self.tokenizer.encode(text, add_special_tokens=False)[:MAX_OPENING]
            for text in openings or [""] * len(sources)
        ]
        found: dict[int, list[str]] = {}
        # One request gets every core. For many, two batches side by side are faster than one on all of them.
        is_many = len(sources) >= MANY_SOURCES and torch.get_num_threads() > 1
        if self.backend == "ctranslate2" and self.lanes == 1 and is_many:
            self._use_lanes(2)
        # Sources may share a batch only if they are of one kind. Openings of different lengths cannot, if
        # they are prompts, which change the token limits, or if torch is to stack them in one tensor.
        kinds = [0] * len(forced)
        if strip or self.backend == "torch":
            kinds = [len(opening) for opening in forced]

        def search(batch: list[int]) -> list[list[Ids]]:
            skip = len(forced[batch[0]]) if strip else 0
            limits = replace(
                decoding, min_tokens=decoding.min_tokens + skip, max_tokens=decoding.max_tokens + skip
            )
            inputs = [encoded[index] for index in batch], [forced[index] for index in batch], limits
            if self.backend == "ctranslate2":
                results = self._ctranslate2(*inputs)
            elif any(biases):
                results = self._torch(*inputs, [self._nudge([biases[index] for index in batch])])
            else:
                results = self._torch(*inputs, [])
            return [[beam[skip:] for beam in beams] for beams in results]

        # The longest batches go first, so that the lanes, which are threads, end together.
        batches = list(_batches(encoded, kinds, self.lanes))[::-1]
        if self.lanes == 1:  # In a new thread, torch would start a second team of its own threads.
            searched = [search(batch) for batch in batches]
        else:
            with ThreadPoolExecutor(self.lanes) as pool:
                searched = list(pool.map(search, batches))
        for batch, results in zip(batches, searched, strict=True):
            for index, beams in zip(batch, results, strict=True):
                found[index] = [
                    self.tokenizer.decode(beam, skip_special_tokens=True).strip() for beam in beams
                ]
        return [found[index] for index in range(len(encoded))]

    def _encode(self, source: str, limit: int) -> Ids:
        # No token is this long, so the cut spares the tokenizer a long text and changes nothing.
        return self.tokenizer.encode(self.task + source[: 50 * limit], truncation=True, max_length=limit)

    def _ctranslate2(self, batch: list[Ids], forced: list[Ids], decoding: Decoding) -> list[list[Ids]]:
        tokens = self.tokenizer.convert_ids_to_tokens
        ids = self.tokenizer.convert_tokens_to_ids
        results = self.model.translate_batch(
            [tokens(each) for each in batch],
            target_prefix=[tokens(each) for each in forced] if any(forced) else None,
            beam_size=decoding.beams,
            num_hypotheses=decoding.keep,
            min_decoding_length=decoding.min_tokens,
            max_decoding_length=decoding.max_tokens,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat,
            max_input_length=0,
        )
        return [[ids(beam) for beam in result.hypotheses] for result in results]

    def _nudge(self, biases: Sequence[Bias]) -> Callable[[Any, Any], Any]:
        """A logits processor that adds each source's biases. A word loses its reward once written."""
        table = torch.zeros(len(biases), self.model.config.vocab_size, device=self.model.device)
        for row, bias in enumerate(biases):
            for word, value in bias:
                # A piece of one or two characters begins too many other words.
                for first in self.tokenizer.encode(" " + word, add_special_tokens=False)[:1]:
                    if len(self.tokenizer.decode(first).strip()) > 2:
                        table[row, first] = value

        def nudge(written: Any, scores: Any) -> Any:
            rows = table.repeat_interleave(len(scores) // len(table), 0)
            return scores + rows.scatter(1, written, rows.gather(1, written).clamp(max=0))

        return nudge

    def _torch(
        self, batch: list[Ids], forced: list[Ids], decoding: Decoding, processors: list[Any]
    ) -> list[list[Ids]]:
        self._shared.beams = decoding.beams
        start = self.model.generation_config.decoder_start_token_id
        beams = self.model.generate(
            **self.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.model.device),
            decoder_input_ids=torch.tensor([[start, *each] for each in forced], device=self.model.device),
            do_sample=False,
            logits_processor=processors,
            forced_bos_token_id=None,
            early_stopping=True,
            num_beams=decoding.beams,
            num_return_sequences=decoding.keep,
            min_length=decoding.min_tokens + 1,
            max_length=decoding.max_tokens + 1,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat,
        )[:, 1:].tolist()
        return [beams[first : first + decoding.keep] for first in range(0, len(beams), decoding.keep)]


def _batches(encoded: Sequence[Ids], kinds: Sequence[int], lanes: int) -> Iterator[list[int]]:
    """Indexes of sources of one kind and of like length, and fewer of them the longer they are."""
    most = min(BATCH, math.ceil(len(encoded) / lanes))  # Even a few sources keep every lane busy.
    most_tokens = GPU_BATCH_TOKENS if devices.chosen().is_gpu else BATCH_TOKENS
    batch: list[int] = []
    for index in sorted(range(len(encoded)), key=lambda index: (kinds[index], len(encoded[index]))):
        full = len(batch) == most or (len(batch) + 1) * len(encoded[index]) > most_tokens
        if batch and (full or kinds[index] != kinds[batch[0]]):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class _Converter(ctranslate2.converters.TransformersConverter):
    def load_model(self, *args: Any, **kwargs: Any) -> Any:
        model = super().load_model(*args, **kwargs)
        # The converter reads a setting that transformers no longer writes: the architecture decides it.
        model.config.normalize_before = model.config.model_type == "pegasus"
        return model


def converted(model: str, precision: str = "int8") -> Path:
    """The model in CTranslate2's format, made once for each revision and kept beside the hub's cache."""
    files = sorted(Path(model).iterdir()) if Path(model).is_dir() else []
    revision = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    # A hub model's path in the cache names its commit.
    key = repr((model, revision or cached_file(model, "config.json"), ctranslate2.__version__, precision))
    folder = cached_assets_path("sumlab", "ctranslate2") / hashlib.sha256(key.encode()).hexdigest()[:24]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                Path(_Converter(model).convert(f"{scratch}/model", quantization=precision)).rename(folder)
    return folder
