"""The keyword tagger: a BERT token classifier that reads an article in sliding windows."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ctrlsum.control.keywords import Keyword, tokens
from ctrlsum.neural.fetching import announce

# A window's ids, and for each word that starts in it: its position there, and its index in the article.
Window = tuple[list[int], list[tuple[int, int]]]


def article_tokens(texts: Sequence[str]) -> list[Keyword]:
    """Every token of these sentences, as a candidate keyword."""
    return [
        Keyword(sentence, place, word)
        for sentence, text in enumerate(texts)
        for place, word in enumerate(tokens(text))
    ]


class Tagger:
    def __init__(self, model: str, window: int) -> None:
        announce(model, "to tag keywords")
        self.tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False, add_prefix_space=True)
        self.model = AutoModelForTokenClassification.from_pretrained(
            model, trust_remote_code=False, num_labels=2, ignore_mismatched_sizes=True, dtype=torch.float32
        )
        self.window = min(window, self.tokenizer.model_max_length)

    def windows(self, words: Sequence[Keyword]) -> list[Window]:
        """Split the words into windows that overlap by a quarter."""
        encoded = self.tokenizer(
            [keyword.word for keyword in words],
            is_split_into_words=True,
            add_special_tokens=False,
            verbose=False,
        )
        ids = encoded.input_ids
        owners = [-1, *encoded.word_ids()]
        size = self.window - 2
        overlap = self.window // 4
        found: list[Window] = []
        for start in range(0, max(1, len(ids) - overlap), size - overlap):
            inside = range(start, min(start + size, len(ids)))
            # A token starts a word if the token before it belongs to another word.
            firsts = [
                (token - start + 1, owners[token + 1])
                for token in inside
                if owners[token + 1] != owners[token]
            ]
            marked = [self.tokenizer.cls_token_id, *ids[start : start + size], self.tokenizer.sep_token_id]
            found.append((marked, firsts))
        return found

    @torch.inference_mode()
    def score(self, texts: Sequence[str]) -> list[Keyword]:
        """Every token of these sentences, scored by its first subword where it has most context."""
        words = article_tokens(texts)
        if not words:
            return []
        # For each word: its distance from the edge of a window, and its score there.
        best: dict[int, tuple[int, float]] = {}
        for ids, firsts in self.windows(words):
            logits = self.model(torch.tensor([ids], device=self.model.device)).logits[0]
            chances = logits.float().softmax(-1)[:, 1].tolist()
            for position, index in firsts:
                found = min(position, len(ids) - 1 - position), chances[position]
                best[index] = max(best.get(index, found), found)
        return [replace(word, score=best.get(index, (0, 0.0))[1]) for index, word in enumerate(words)]
