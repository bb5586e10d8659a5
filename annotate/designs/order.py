"""The order in which a rater sees the systems."""

import random


def balanced_order(count: int, seed: int | str, rater: int, screen: int) -> list[int]:
    """A permutation of `range(count)` for the `screen`-th screen of the `rater`-th rater.

    Screens come in blocks of `count`, each a freshly shuffled Latin square. So a rater sees every system
    in every position once a block, as do any `count` successive raters on their n-th screens, and no
    block tells anything of the next.
    """
    block, step = divmod(screen, count)
    shuffle = random.Random(f"{seed}:{block}")
    systems, rows, columns = (shuffle.sample(range(count), count) for _ in range(3))
    return [systems[(rows[step] + rater + column) % count] for column in columns]
