"""Sentence embeddings."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from ctrlsum.neural.fetching import announce

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_BATCH = 8


def model_for(language: str) -> str:
    """The model that embeds a language. An empty code, for a language not yet known, counts as English."""
    return MODEL if language in ("en", "") else MULTILINGUAL_MODEL


class Embedder:
    def __init__(self, model: str = MODEL) -> None:
        self.signature = f"embed:{model}"
        announce(model, "to compare meanings")
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self._model = AutoModel.from_pretrained(model)
        self._document = lru_cache(16)(self.embed)
        self.embed([""])  # The first call configures the tokenizer, which threads must not do at once.

    def closeness(self, texts: Sequence[str], query: str) -> np.ndarray:
        """The cosine of each text with the query. Several queries in a row embed the texts once."""
        return self._document(tuple(texts)) @ self.embed([query])[0]

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text, from its first 256 tokens."""
        vectors = np.zeros((len(texts), self._model.config.hidden_size), dtype=np.float32)
        by_length = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        for start in range(0, len(texts), _BATCH):
            rows = by_length[start : start + _BATCH]
            batch = self._tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=256,
                return_tensors="pt",
            )
            states = self._model(**batch).last_hidden_state * batch["attention_mask"][..., None]
            vectors[rows] = torch.nn.functional.normalize(states.sum(dim=1)).numpy()
        return vectors
