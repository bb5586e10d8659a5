"""LDA's inference step (Hoffman, Blei and Bach, 2010), deterministic and on threads.

gensim starts each text from a random point and uses several cores through child processes, which outlive a
cancelled or killed fit. Here every text starts from the same point, and NumPy works on blocks of texts large
enough to release the interpreter lock.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from gensim.models import LdaModel
from scipy.special import psi

Bag = Sequence[tuple[int, float]]  # A text, as (word number, count).

_BLOCK_WORDS = 3000  # With 250 topics, a block's weights then stay near the processor's cache.


def _expected(gamma: np.ndarray) -> np.ndarray:
    """exp(E[log theta]) for each text, under a Dirichlet with these parameters. The names are the paper's."""
    return np.exp(psi(gamma) - psi(gamma.sum(axis=1, keepdims=True)))


def infer_block(
    bags: Sequence[Bag], word_topic: np.ndarray, alpha: np.ndarray, rounds: int
) -> tuple[np.ndarray, ...]:
    """For each text: its topic weights, its padded word numbers, and the two factors of its statistics."""
    numbers = np.zeros((len(bags), max(map(len, bags))), dtype=np.intp)
    counts = np.zeros(numbers.shape, dtype=np.float32)
    for row, bag in enumerate(bags):
        if bag:
            numbers[row, : len(bag)], counts[row, : len(bag)] = zip(*bag, strict=True)
    beta = word_topic[numbers]
    gamma = alpha + counts.sum(axis=1, keepdims=True) / len(alpha) + 1
    for _ in range(rounds):
        theta = _expected(gamma)
        scaled = counts / (np.einsum("dwk,dk->dw", beta, theta) + 1e-30)
        gamma = alpha + theta * np.einsum("dwk,dw->dk", beta, scaled)
    return gamma, numbers, scaled, theta


class ThreadedLda(LdaModel):
    """gensim's online LDA, with `infer_block` as its E-step."""

    def inference(self, chunk: Sequence[Bag], collect_sstats: bool = False) -> tuple[np.ndarray, np.ndarray]:
        word_topic = np.ascontiguousarray(self.expElogbeta.T)
        blocks: list[list[int]] = []
        for row in sorted(range(len(chunk)), key=lambda row: len(chunk[row])):
            if not blocks or len(blocks[-1]) * len(chunk[row]) > _BLOCK_WORDS:
                blocks.append([])
            blocks[-1].append(row)
        gammas = np.empty((len(chunk), self.num_topics), dtype=np.float32)
        totals = np.zeros_like(word_topic)

        def run(rows: list[int]) -> tuple[np.ndarray, ...]:
            return infer_block([chunk[row] for row in rows], word_topic, self.alpha, self.iterations)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            for rows, block in zip(blocks, pool.map(run, blocks), strict=True):
                for row, gamma, numbers, scaled, theta in zip(rows, *block, strict=True):
                    gammas[row] = gamma
                    size = len(chunk[row])
                    totals[numbers[:size]] += np.outer(scaled[:size], theta)
        return gammas, (totals * word_topic).T
