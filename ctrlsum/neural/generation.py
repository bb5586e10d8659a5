"""Beam search: through CTranslate2 in int8 on a CPU, and torch in half precision on a GPU."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import cached_file

MAX_SOURCE = 1024
CUT = f"Only the first {MAX_SOURCE:,} tokens were read."
BATCH, BATCH_TOKENS = 16, 4096

Ids = list[int]


@dataclass(frozen=True)
class Decoding:
    """Every value is given, because checkpoints ship defaults of their own. These are CTRLsum's."""

    beams: int = 4
    keep: int = 1
    min_tokens: int = 1
    max_tokens: int = 140
    length_penalty: float = 1.0
    no_repeat: int = 3

    def __str__(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in vars(self).items())


class Generator:
    """A model by hub name or folder. `backend` is "ctranslate2" or "torch"; by default, the faster."""

    def __init__(self, model: str, backend: str | None = None) -> None:
        self.config = AutoConfig.from_pretrained(model)
        if not self.config.is_encoder_decoder:
            raise ValueError(f"{model} is not a sequence-to-sequence model, such as BART or T5.")
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        tasks = getattr(self.config, "task_specific_params", None) or {}
        self.task = tasks.get("summarization", {}).get("prefix", "")
        cuda = torch.cuda.is_available()
        convertible = self.config.model_type in ("bart", "pegasus", "t5")
        self.backend = backend or ("ctranslate2" if convertible and not cuda else "torch")
        if self.backend == "ctranslate2":
            precision = "int8"
            self.model = ctranslate2.Translator(str(_converted(model)), compute_type="int8")
        else:
            half = torch.bfloat16 if cuda and torch.cuda.is_bf16_supported() else torch.float16
            dtype = half if cuda else torch.float32
            precision = str(dtype).removeprefix("torch.")
            self.model = AutoModelForSeq2SeqLM.from_pretrained(model, dtype=dtype).to(
                "cuda" if cuda else "cpu"
            )
        self.signature = f"model:{model}|backend:{self.backend},{precision}|source:{MAX_SOURCE}"

    def fits(self, source: str) -> bool:
        """Whether the model reads all of it."""
        return len(self._encode(self.task + source, MAX_SOURCE + 1)) <= MAX_SOURCE

    def generate(
        self, sources: Sequence[str], decoding: Decoding, openings: Sequence[str] | None = None
    ) -> list[list[str]]:
        """For each source its `keep` best summaries, the likeliest first, each starting with its opening."""
        encoded = [self._encode(self.task + source, MAX_SOURCE) for source in sources]
        # BART was trained to begin with <s>.
        first = [self.tokenizer.bos_token_id] if self.config.model_type == "bart" else []
        forced = [
            first + self.tokenizer.encode(text, add_special_tokens=False)
            for text in openings or [""] * len(sources)
        ]
        search = self._ctranslate2 if self.backend == "ctranslate2" else self._torch
        found: dict[int, list[str]] = {}
        # torch takes openings of one length a batch.
        for batch in _batches(encoded, 1 if openings and self.backend == "torch" else BATCH):
            results = search([encoded[i] for i in batch], [forced[i] for i in batch], decoding)
            for index, beams in zip(batch, results, strict=True):
                found[index] = [
                    text.strip() for text in self.tokenizer.batch_decode(beams, skip_special_tokens=True)
                ]
        return [found[index] for index in range(len(encoded))]

    def _encode(self, text: str, limit: int) -> list[int]:
        return self.tokenizer.encode(text, truncation=True, max_length=limit)

    def _ctranslate2(self, batch: list[Ids], forced: list[Ids], decoding: Decoding) -> list[list[Ids]]:
        tokens, ids = self.tokenizer.convert_ids_to_tokens, self.tokenizer.convert_tokens_to_ids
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

    def _torch(self, batch: list[Ids], forced: list[Ids], decoding: Decoding) -> list[list[Ids]]:
        start = self.model.generation_config.decoder_start_token_id
        beams = self.model.generate(
            **self.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.model.device),
            decoder_input_ids=torch.tensor([[start, *each] for each in forced], device=self.model.device),
            do_sample=False,
            early_stopping=True,
            num_beams=decoding.beams,
            num_return_sequences=decoding.keep,
            min_length=decoding.min_tokens + 1,
            max_length=decoding.max_tokens + 1,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat,
        ).tolist()
        return [beams[first : first + decoding.keep] for first in range(0, len(beams), decoding.keep)]


def _batches(encoded: Sequence[Ids], size: int) -> Iterator[list[int]]:
    """Indexes of sources of like length, and fewer of them the longer they are."""
    batch: list[int] = []
    for index in sorted(range(len(encoded)), key=lambda index: len(encoded[index])):
        if len(batch) == size or (len(batch) + 1) * len(encoded[index]) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _converted(model: str) -> Path:
    """The model in CTranslate2's format, made once for each revision and kept beside the hub's cache."""
    files = sorted(Path(model).iterdir()) if Path(model).is_dir() else []
    revision = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    # A hub model's path in the cache names its commit.
    key = repr((model, revision or cached_file(model, "config.json"), ctranslate2.__version__))
    folder = cached_assets_path("sumlab", "ctranslate2") / hashlib.sha256(key.encode()).hexdigest()[:24]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                converter = ctranslate2.converters.TransformersConverter(model)
                Path(converter.convert(f"{scratch}/model", quantization="int8")).rename(folder)
    return folder
