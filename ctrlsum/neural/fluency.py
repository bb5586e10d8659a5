"""How surprising each word is to a language model."""

from bisect import bisect_right

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ctrlsum.text import word_spans

MODEL = "distilbert/distilgpt2"

_WINDOW = 255


class LanguageModel:
    def __init__(self, model: str = MODEL) -> None:
        self.signature = f"lm:{model}"
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self._model = AutoModelForCausalLM.from_pretrained(model)

    @torch.inference_mode()
    def surprisal(self, text: str) -> list[float]:
        """The cost in nats of each of `words(text)`."""
        ends = [span.end for span in word_spans(text)]
        encoded = self._tokenizer(text, return_offsets_mapping=True, verbose=False)
        ids, costs = encoded["input_ids"], []
        for i in range(0, len(ids), _WINDOW):
            window = torch.tensor([self._tokenizer.bos_token_id, *ids[i : i + _WINDOW]])
            logits = self._model(window[None, :-1], use_cache=False).logits[0]
            costs += torch.nn.functional.cross_entropy(logits, window[1:], reduction="none").tolist()
        totals = [0.0] * len(ends)
        for (start, end), cost in zip(encoded["offset_mapping"], costs, strict=True):
            if any(map(str.isalnum, text[start:end])) and (word := bisect_right(ends, end - 1)) < len(ends):
                totals[word] += cost
        return totals
