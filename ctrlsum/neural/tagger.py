"""The keyword tagger: a BERT token classifier that reads an article in sliding windows."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ctrlsum.control.keywords import Keyword, tokens

# A window's ids, and for each word that starts in it: its position there, and its index in the article.
Window = tuple[list[int], list[tuple[int, int]]]


def article_tokens(texts: Sequence[str]) -> list[Keyword]:
    return [
        Keyword(n, place, word) for n, text in enumerate(texts) for place, word in enumerate(tokens(text))
    ]


class Tagger:
    def __init__(self, model: str, window: int) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False, add_prefix_space=True)
        self.model = AutoModelForTokenClassification.from_pretrained(
            model, trust_remote_code=False, num_labels=2, ignore_mismatched_sizes=True, dtype=torch.float32
        )
        self.window = min(window, self.tokenizer.model_max_length)

    def windows(self, words: Sequence[Keyword]) -> list[Window]:
        """They overlap by a quarter."""
        encoded = self.tokenizer(
            [k.word for k in words], is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        ids, owners = encoded.input_ids, [-1, *encoded.word_ids()]
        size, overlap = self.window - 2, self.window // 4
        found: list[Window] = []
        for start in range(0, max(1, len(ids) - overlap), size - overlap):
            inside = range(start, min(start + size, len(ids)))
            firsts = [(n - start + 1, owners[n + 1]) for n in inside if owners[n + 1] != owners[n]]
            marked = [self.tokenizer.cls_token_id, *ids[start : start + size], self.tokenizer.sep_token_id]
            found.append((marked, firsts))
        return found

    @torch.inference_mode()
    def score(self, texts: Sequence[str]) -> list[Keyword]:
        """Every token of these sentences, scored by its first subword where it has most context."""
        words = article_tokens(texts)
        best: dict[int, tuple[int, float]] = {}
        for ids, firsts in self.windows(words) if words else ():
            logits = self.model(torch.tensor([ids], device=self.model.device)).logits[0]
            chances = logits.float().softmax(-1)[:, 1].tolist()
            for position, index in firsts:
                found = min(position, len(ids) - 1 - position), chances[position]
                best[index] = max(best.get(index, found), found)
        return [replace(word, score=best.get(index, (0, 0.0))[1]) for index, word in enumerate(words)]
