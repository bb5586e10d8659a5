"""How surprising a text is to a language model."""

import re

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ctrlsum.neural.fetching import announce

MODEL = "distilbert/distilgpt2"

_LEAD_IN = "Summary:"
_WINDOW = 250
# An imported summary can be of any length, and its opening is enough to tell word salad.
MAX_TOKENS = 1000


class LanguageModel:
    def __init__(self, model: str = MODEL) -> None:
        self.signature = f"lm:{model}"
        announce(model, "to tell garbled text")
        self._tokenizer = AutoTokenizer.from_pretrained(model, add_prefix_space=True)
        self._model = AutoModelForCausalLM.from_pretrained(model)
        self._lead_in = [self._tokenizer.bos_token_id, *self._tokenizer(_LEAD_IN)["input_ids"]]

    @torch.inference_mode()
    def surprisal(self, text: str) -> list[tuple[int, float]]:
        """The first tokens' offsets and costs in nats. Odd spacing and caps lock cost nothing."""
        chunks = list(re.finditer(r"\S+", text))
        if not chunks:
            return []
        shouted = sum(map(str.isupper, text)) > sum(map(str.islower, text))
        encoded = self._tokenizer(
            [chunk[0].lower() if shouted else chunk[0] for chunk in chunks],
            is_split_into_words=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        ids = encoded["input_ids"][:MAX_TOKENS]
        costs = []
        for first in range(0, len(ids), _WINDOW):
            costs += self._costs(ids[first : first + _WINDOW])
        places = list(zip(encoded.word_ids(), encoded["offset_mapping"], strict=True))[:MAX_TOKENS]
        return list(zip((chunks[chunk].start() + start for chunk, (start, _) in places), costs, strict=True))

    def _costs(self, ids: list[int]) -> list[float]:
        given = torch.tensor([self._lead_in + ids[:-1]])
        states = self._model.base_model(given, use_cache=False).last_hidden_state[0, -len(ids) :]
        head = self._model.get_output_embeddings().weight
        # A slice of the vocabulary at a time: all the logits at once would take 100 MB a thread.
        totals = torch.stack([(states @ part.T).logsumexp(dim=1) for part in head.split(4096)])
        return (totals.logsumexp(dim=0) - (states * head[ids]).sum(dim=1)).tolist()
