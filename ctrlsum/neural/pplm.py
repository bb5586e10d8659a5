"""PPLM (Dathathri et al., 2020): a language model steered towards a bag of words by gradient steps.

Before each token the cached keys and values are nudged to make the bag likelier, while a KL term holds the
model near what it would have said. The steered and the plain distribution are then fused.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, NoRepeatNGramLogitsProcessor

from ctrlsum.neural import devices

CUE = "\nTL;DR:"
# Each layer's keys, then its values.
Past = list[torch.Tensor]


@dataclass(frozen=True)
class Steering:
    """PPLM's settings: the number and size of its gradient steps, and the weight of its KL term."""

    steps: int = 3
    size: float = 0.3
    kl: float = 0.01
    # The steered distribution's weight in the geometric mean.
    fusion: float = 0.9
    min_tokens: int = 45
    max_tokens: int = 80


def prompt_ids(tokenizer: Any, article: str, limit: int) -> list[int]:
    """The tokens that the model continues, both in training and in generation."""
    return tokenizer.encode(article[: 50 * limit], truncation=True, max_length=limit) + tokenizer.encode(CUE)


class Pplm:
    def __init__(self, model: str, source_tokens: int, steering: Steering) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.eos_token
        # The gradients are too small for half precision.
        self.model = AutoModelForCausalLM.from_pretrained(
            model, trust_remote_code=False, dtype=torch.float32
        ).requires_grad_(False)
        self.model.to(devices.chosen().name)
        room = self.model.config.max_position_embeddings - steering.max_tokens - 8
        self.limit = min(source_tokens, room)
        self.steering = steering

    def fits(self, article: str) -> bool:
        return prompt_ids(self.tokenizer, article, self.limit) == prompt_ids(self.tokenizer, article, 10**5)

    def generate(self, articles: Sequence[str], bags: Sequence[Sequence[str]]) -> list[str]:
        """Decode one batch greedily. An article whose bag is empty is not steered."""
        tokenizer = self.tokenizer
        steering = self.steering
        end = self.tokenizer.eos_token_id
        prompts = {"input_ids": [prompt_ids(tokenizer, article, self.limit) for article in articles]}
        batch = tokenizer.pad(prompts, return_tensors="pt").to(self.model.device)
        mask = batch.attention_mask
        written = batch.input_ids[:, -1:]
        wanted = torch.zeros(
            len(articles), self.model.config.vocab_size, dtype=torch.bool, device=mask.device
        )
        for row, bag in enumerate(bags):
            wanted[row, [tokenizer.encode(" " + word)[0] for word in bag]] = True
        _, past = self._next(batch.input_ids[:, :-1], mask[:, :-1], [])
        no_repeat = NoRepeatNGramLogitsProcessor(3)
        while written.shape[1] <= steering.max_tokens and not (written == end).any(1).all():
            plain, following = self._next(written[:, -1:], mask, past)
            steered = self._steered(written[:, -1:], mask, past, plain, wanted) if wanted.any() else plain
            scores = no_repeat(written, steering.fusion * steered + (1 - steering.fusion) * plain)
            if written.shape[1] <= steering.min_tokens:
                scores[:, end] = -torch.inf
            token = scores.argmax(-1, keepdim=True).masked_fill((written == end).any(1, keepdim=True), end)
            wanted.scatter_(1, token, False)  # Greedy search would otherwise say one word over and over.
            written = torch.cat([written, token], 1)
            past = following
            mask = torch.cat([mask, mask[:, -1:]], 1)
        texts = tokenizer.batch_decode(written[:, 1:], skip_special_tokens=True)
        return [" ".join(text.split()) for text in texts]

    def _next(self, ids: torch.Tensor, mask: torch.Tensor, past: Past) -> tuple[torch.Tensor, Past]:
        """The log-probabilities of the token after `ids`, and the cache with them in it."""
        cache = DynamicCache()
        for layer, (keys, values) in enumerate(zip(past[::2], past[1::2], strict=True)):
            cache.update(keys, values, layer)
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        output = self.model(ids, attention_mask=mask, position_ids=positions, cache=cache, logits_to_keep=1)
        extended = [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]
        return output.logits[:, -1].log_softmax(-1), extended

    def _steered(
        self, last: torch.Tensor, mask: torch.Tensor, past: Past, plain: torch.Tensor, wanted: torch.Tensor
    ) -> torch.Tensor:
        """The next token's log-probabilities after the gradient steps on the cache."""
        has_bag = wanted.any(1)
        for _ in range(self.steering.steps):
            past = [each.detach().requires_grad_() for each in past]
            chances, _ = self._next(last, mask, past)
            missed = -chances.masked_fill(~wanted, -1e4).logsumexp(-1)
            drift = (chances.exp() * (chances - plain)).sum(-1)
            gradients = torch.autograd.grad((missed + self.steering.kl * drift)[has_bag].sum(), past)
            past = [
                each.detach().addcdiv(
                    gradient,
                    gradient.flatten(1).norm(dim=1).view(-1, 1, 1, 1) + 1e-12,
                    value=-self.steering.size,
                )
                for each, gradient in zip(past, gradients, strict=True)
            ]
        return self._next(last, mask, past)[0]
