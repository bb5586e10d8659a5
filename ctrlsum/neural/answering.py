"""Answers a question with a span of the text."""

from dataclasses import dataclass

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from ctrlsum.neural import devices
from ctrlsum.neural.fetching import announce
from ctrlsum.text import word_spans

MODEL = "deepset/roberta-base-squad2"
WINDOW = 384
OVERLAP = 96
MAX_QUESTION = 64
MAX_ANSWER = 15


@dataclass(frozen=True)
class AnswerSpan:
    """The words of a text that answer a question."""

    text: str
    # The model's score for this span less its score for giving no answer.
    margin: float


class Answerer:
    """An extractive question-answering model."""

    def __init__(self, model: str = MODEL) -> None:
        self.signature = f"model:{model}|window:{WINDOW}|overlap:{OVERLAP}|max_tokens:{MAX_ANSWER}"
        announce(model, "to answer questions")
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self._model = AutoModelForQuestionAnswering.from_pretrained(model).to(devices.chosen().name)

    def answer(self, question: str, text: str) -> str:
        return self.find(question, text).text

    @torch.inference_mode()
    def find(self, question: str, text: str) -> AnswerSpan:
        """The likeliest span of whole words, even where the model would rather not answer."""
        asked = self._tokenizer.encode(
            question, add_special_tokens=False, truncation=True, max_length=MAX_QUESTION
        )
        windows = self._tokenizer(
            self._tokenizer.decode(asked),
            text,
            truncation="only_second",
            max_length=WINDOW,
            stride=OVERLAP,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        spans = []
        for index, (ids, offsets) in enumerate(zip(windows.input_ids, windows.offset_mapping, strict=True)):
            output = self._model(torch.tensor([ids], device=self._model.device))
            inside = torch.tensor([part == 1 for part in windows.sequence_ids(index)])
            scores = output.start_logits[0, :, None].cpu() + output.end_logits[0, None, :].cpu()
            allowed = (inside[:, None] & inside[None, :]).triu().tril(MAX_ANSWER - 1)
            first, last = divmod(int(scores.masked_fill(~allowed, -torch.inf).argmax()), len(ids))
            # Subtracting the score for "no answer here" makes the windows comparable.
            spans.append((float(scores[first, last] - scores[0, 0]), offsets[first][0], offsets[last][1]))
        margin, start, end = max(spans)
        # The model reads pieces of words, so widen its span to whole ones: "4" may be part of "4,000".
        for word in word_spans(text):
            if word.start < start < word.end:
                start = word.start
            if word.start < end < word.end and text[end : word.end] not in ("'s", "’s"):
                end = word.end
        return AnswerSpan(text[start:end].strip(), margin)
