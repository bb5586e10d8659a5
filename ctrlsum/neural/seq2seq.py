"""A pretrained summarizer, with and without entity control."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from ctrlsum.control import Request, focus, mentions

MAX_SOURCE = 1024
# Every value is set, because checkpoints ship their own. The uncontrolled ones are CTRLsum's.
SHARED = {"do_sample": False, "early_stopping": True, "length_penalty": 1.0, "no_repeat_ngram_size": 3}
DECODING = {
    "none": {"num_beams": 4, "num_return_sequences": 1, "min_length": 30, "max_length": 140},
    "entity": {"num_beams": 6, "num_return_sequences": 6, "min_length": 16, "max_length": 100},
}


class Summarizer:
    """Any sequence-to-sequence summarizer, by hub name or folder. It needs no training for control.

    For an entity it reads only the sentences that concern it, and answers with the best beam that names it.
    """

    def __init__(self, model: str) -> None:
        self.name = model
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(model).to(self.device).eval()
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        self.prefix = tasks.get("summarization", {}).get("prefix", "")

    def signature(self, control: str) -> str:
        settings = {
            "model": self.name,
            "control": control,
            "source": MAX_SOURCE,
            **SHARED,
            **DECODING[control],
        }
        method = "|method:focus+rerank" if control == "entity" else ""
        return "|".join(f"{name}:{value}" for name, value in settings.items()) + method

    def summarize(self, requests: Sequence[Request]) -> list[str]:
        return [self._summarize(request) for request in requests]

    def _summarize(self, request: Request) -> str:
        if request.control not in DECODING:
            raise ValueError(f"Unknown control {request.control!r}. Choose from: {', '.join(DECODING)}.")
        entity = request.value if request.control == "entity" else ""
        source = focus(request.article, entity) if entity else request.article
        inputs = self.tokenizer(
            self.prefix + source, truncation=True, max_length=MAX_SOURCE, return_tensors="pt"
        )
        with torch.inference_mode():
            beams = self.model.generate(**inputs.to(self.device), **SHARED, **DECODING[request.control])
        texts = [text.strip() for text in self.tokenizer.batch_decode(beams, skip_special_tokens=True)]
        # `max` keeps the first of equals, which is the likeliest beam.
        return max(texts, key=lambda text: (entity in text, bool(mentions(text, entity))))
