"""A checker for `filters.py` that runs each model once on a text, and can keep the results in a file."""

import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ctrlsum.neural.checker import Checker
from ctrlsum.neural.embedding import model_for
from ctrlsum.neural.entailment import shared_entailment


class Remembering(Checker):
    """Until `remember` is called it is a plain checker, so that it can be timed."""

    def __init__(self) -> None:
        super().__init__()
        # Each model's results, by its signature and then by its arguments.
        self._results: dict[str, dict[Any, Any]] | None = None

    def remember(self, file: Path | None) -> None:
        self._results = pickle.loads(file.read_bytes()) if file and file.exists() else {}
        self._recognizer.entities = self._once(self._recognizer.signature, self._recognizer.entities)
        self._language.surprisal = self._once(self._language.signature, self._language.surprisal)
        entailment = shared_entailment()
        entailment._probabilities = self._once(entailment.signature, entailment._classify)

    def save(self, file: Path | None) -> None:
        if file:
            file.write_bytes(pickle.dumps(self._results))

    def _once(self, signature: str, model: Callable[..., Any]) -> Callable[..., Any]:
        known = self._results.setdefault(signature, {})

        def remembered(*texts: str) -> Any:
            if texts not in known:
                known[texts] = model(*texts)
            return known[texts]

        return remembered

    def _embed(self, texts: Sequence[str], language: str) -> np.ndarray:
        if self._results is None:
            return super()._embed(list(texts), language)
        known = self._results.setdefault(model_for(language), {})
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, super()._embed(new, language), strict=True))
        return np.array([known[text] for text in texts])
