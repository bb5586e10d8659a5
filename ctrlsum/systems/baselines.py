"""The neural baselines of the CTRLsum paper."""

from collections.abc import Sequence
from functools import partial

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, NoRepeatNGramLogitsProcessor

from ctrlsum.control import Request
from ctrlsum.control.passages import salience
from ctrlsum.control.prompts import guided, length_code, prompt
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.neural.generation import Decoding, Generator, placed
from ctrlsum.systems.base import Output
from ctrlsum.systems.keyworded import ANSWER, PAPER
from ctrlsum.systems.reader import ModelInput, Reader
from ctrlsum.training.card import Card

PLAIN = Decoding(min_tokens=30)


class Plain(Reader):
    """A pretrained summarizer, such as BART or PEGASUS. If `prompted`, its decoder gets the prompt."""

    def __init__(self, name: str, generator: Generator, *, prompted: bool = False) -> None:
        self.name = name
        self.generator = generator
        self.prompted = prompted

    def signature(self, control: str) -> str:
        guide = "guide:prompt" if self.prompted else "control:ignored"
        return f"{self.name}|{guide}|{self.generator.signature}|{self._decoding(control)}"

    def reading(self, request: Request) -> ModelInput:
        opening = prompt(request) if self.prompted else ""
        return ModelInput(request.article, self._decoding(request.control), prompt=opening)

    def _decoding(self, control: str) -> Decoding:
        if not self.prompted:
            return PLAIN
        return ANSWER if control == "question" else PAPER


class Coded(Reader):
    """A model trained here with a length code, an entity code or nothing before the article."""

    def __init__(self, name: str, generator: Generator, card: Card, *, focus: bool) -> None:
        self.name = name
        self.generator = generator
        self.focus = focus
        self.decoding = Decoding(card.recipe.beams)
        self.control = card.recipe.method.removesuffix("_code")
        self.buckets = card.lengths.starts

    def signature(self, control: str) -> str:
        heeded = control if control == self.control else "ignored"
        long = "focus" if self.focus else "truncate"
        return f"{self.name}|control:{heeded}|long:{long}|{self.generator.signature}|{self.decoding}"

    def reading(self, request: Request) -> ModelInput:
        code = ""
        if self.control == "length":
            code = length_code(int(request.value) if request.control == "length" else 2)
        elif self.control == request.control == "entity":
            code = " | ".join(request.entities)
        frame = partial(guided, code)
        source = self.fitted(request.article, salience, frame) if self.focus else frame(request.article)
        return ModelInput(source, self.decoding)


class Continuing:
    """A language model such as GPT-2, which greedily continues the article and prompt to a line's end."""

    buckets: Sequence[int] = BUCKET_STARTS

    def __init__(self, model: str) -> None:
        self.name = model
        self.tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        self.model = placed(AutoModelForCausalLM, model)

    def signature(self, control: str) -> str:
        decoding = f"greedy|no_repeat:3|max_tokens:{self._max_tokens(control)}"
        return f"model:{self.name}|guide:prompt|backend:torch|{decoding}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        return list(map(self._continue, requests))

    def _max_tokens(self, control: str) -> int:
        return ANSWER.max_tokens if control == "question" else 60

    def _continue(self, request: Request) -> Output:
        ending = self.tokenizer.encode("\n" + (prompt(request) or "TL;DR:"))
        max_tokens = self._max_tokens(request.control)
        room = max(1, min(1024, self.model.config.max_position_embeddings) - len(ending) - max_tokens)
        article = self.tokenizer.encode(request.article, truncation=True, max_length=room + 1)
        ids = torch.tensor([article[:room] + ending], device=self.model.device)
        # The ban on repeats covers only the new tokens, so that the model may still copy from the article.
        no_repeat = NoRepeatNGramLogitsProcessor(3)
        output = self.model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=False,
            max_new_tokens=max_tokens,
            pad_token_id=self.tokenizer.eos_token_id,
            logits_processor=[lambda so_far, scores: no_repeat(so_far[:, ids.shape[1] - 1 :], scores)],
        )
        text = self.tokenizer.decode(output[0, ids.shape[1] :], skip_special_tokens=True)
        note = f"Only the first {room:,} tokens were read." if len(article) > room else ""
        return Output(text.strip().partition("\n")[0], note)
