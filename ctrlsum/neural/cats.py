"""CATS (Bahrainian et al., 2021): a BiLSTM pointer-generator whose attention is modulated by LDA topics.

Half of the attention is the decoder's own. The other half is that, reweighted by how much each passage
belongs to the wanted topic, so another topic makes the same weights read and copy elsewhere.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import regex
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

PAD, UNKNOWN, END = range(3)
WIDTH = 128
HIDDEN = 256
PASSAGE = 15


def split(text: str) -> list[str]:
    return regex.findall(r"\w+(?:[-'’.,]\w+)*|\S", text)


def collate(rows: Sequence[Mapping[str, list]]) -> dict[str, Tensor]:
    return {name: pad_sequence([torch.tensor(row[name]) for row in rows], True) for name in rows[0]}


class Cats(nn.Module):
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = list(vocabulary)
        self.numbers = {word: number for number, word in enumerate(["<pad>", "<unk>", "<end>", *vocabulary])}
        self.embedding = nn.Embedding(len(self.numbers), WIDTH, PAD)
        self.dropout = nn.Dropout(0.2)
        self.encoder = nn.LSTM(WIDTH, HIDDEN // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(WIDTH, HIDDEN, batch_first=True)
        self.keys = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.mix = nn.Linear(2 * HIDDEN, WIDTH)
        self.words = nn.Linear(WIDTH, len(self.numbers))
        self.gate = nn.Linear(2 * WIDTH, 1)

    def save_pretrained(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file(
            {name: each.cpu().clone() for name, each in self.state_dict().items()},
            folder / "cats.safetensors",
        )
        (folder / "vocabulary.json").write_text(json.dumps(self.vocabulary))

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls(json.loads((folder / "vocabulary.json").read_text()))
        model.load_state_dict(load_file(folder / "cats.safetensors"))
        return model.eval()

    def encode(
        self, source: Sequence[str], shares: Mapping[str, float], target: Sequence[str]
    ) -> dict[str, list]:
        """One example as lists of numbers. `shares` is the topic's share of each word.

        A word outside the vocabulary gets a number of its own, so that it can still be copied.
        """
        extra = self._extra(source)

        def numbered(text: Sequence[str]) -> list[int]:
            return [self.numbers.get(word) or extra.get(word, UNKNOWN) for word in text]

        topical = [shares.get(word.casefold(), 0.0) for word in source]
        return {"source": numbered(source), "topical": topical, "target": [END, *numbered(target), END]}

    def forward(self, source: Tensor, topical: Tensor, target: Tensor) -> dict[str, Tensor]:
        chances, _ = self._predict(
            source, topical, self.encoder(self._embed(source))[0], target[:, :-1], None
        )
        right = chances.gather(2, target[:, 1:, None])[..., 0][target[:, 1:] != PAD]
        return {"loss": -(right + 1e-9).log().mean()}

    @torch.inference_mode()
    def generate(
        self, source: Sequence[str], shares: Mapping[str, float], beams: int, least: int, most: int
    ) -> str:
        """Beam search with no repeated trigram, for `least` to `most` tokens."""
        given = collate([self.encode(source, shares, [])])
        read = given["source"], given["topical"], self.encoder(self._embed(given["source"]))[0]
        paths = [[END]]
        scores = torch.zeros(1)
        state = None
        ended: list[tuple[float, list[int]]] = []
        while len(ended) < beams and len(paths[0]) <= most:
            last = torch.tensor([path[-1:] for path in paths])
            ids, topical, states = (each.expand(len(paths), *each.shape[1:]) for each in read)
            chances, state = self._predict(ids, topical, states, last, state)
            totals = scores[:, None] + (chances[:, 0] + 1e-12).log()
            for row, path in enumerate(paths):
                repeats = [path[n + 2] for n in range(len(path) - 2) if path[n : n + 2] == path[-2:]]
                totals[row, [PAD, UNKNOWN, END, *repeats]] = -1e9
                if len(path) > least and chances[row, 0].argmax() == END:
                    ended.append((float(scores[row]) / len(path), path))
            scores, places = totals.flatten().topk(beams)
            rows = places // totals.shape[1]
            words = places % totals.shape[1]
            paths = [[*paths[row], word] for row, word in zip(rows.tolist(), words.tolist(), strict=True)]
            state = tuple(each[:, rows] for each in state)
        spelled = [*self.numbers, *self._extra(source)]
        _, best_path = max(ended, default=(0, paths[0]))
        text = " ".join(spelled[number] for number in best_path[1:] if number < len(spelled))
        return regex.sub(r" (?=[.,;:!?%)])|(?<=[($£]) ", "", text)

    def _extra(self, source: Sequence[str]) -> dict[str, int]:
        """Numbers for the source's words that are outside the vocabulary."""
        unknown = dict.fromkeys(word for word in source if word not in self.numbers)
        return {word: number for number, word in enumerate(unknown, len(self.numbers))}

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids.masked_fill(ids >= len(self.numbers), UNKNOWN)))

    def _predict(
        self, source: Tensor, topical: Tensor, states: Tensor, before: Tensor, state: Any
    ) -> tuple[Tensor, Any]:
        """After each token of `before`, a distribution over the vocabulary and the source's other words."""
        said = self._embed(before)
        queries, state = self.decoder(said, state)
        scores = (queries @ self.keys(states).mT).float().masked_fill(source[:, None] == PAD, -1e4)
        relevance = nn.functional.avg_pool1d(topical[:, None], PASSAGE, 1, PASSAGE // 2).float()
        attention = (scores.softmax(-1) + (scores + (relevance + 0.002).log()).softmax(-1)) / 2
        mixed = self.mix(torch.cat([queries, attention @ states], -1)).tanh()
        generating = self.gate(torch.cat([mixed, said], -1)).float().sigmoid()
        chances = nn.functional.pad(
            generating * self.words(self.dropout(mixed)).float().softmax(-1), (0, source.shape[1])
        )
        copying = (1 - generating) * attention
        return chances.scatter_add(2, source[:, None].expand_as(attention), copying), state
