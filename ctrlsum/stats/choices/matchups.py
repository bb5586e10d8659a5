"""Every pair of systems, tested for these raters and for other raters too."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ctrlsum.stats.choices.data import ChoiceArrays
from ctrlsum.stats.choices.model import Estimate, tested
from ctrlsum.stats.choices.results import Matchup
from ctrlsum.stats.corrections import holm, shaffer
from ctrlsum.stats.inference import SMALLEST_P
from ctrlsum.stats.ratings import Codes
from ctrlsum.stats.results import LEVEL

NOT_LINKED = "no chain of choices links them"


def matchups(choices: ChoiceArrays, gaps: Mapping[tuple[int, int], Estimate]) -> tuple[Matchup, ...]:
    """`gaps` has each pair's difference in strength, by the codes of its stronger and weaker system."""
    pairs = [_uncorrected(choices, a, b, gap) for (a, b), gap in gaps.items()]
    for_panel = {index: pair.p_panel for index, pair in enumerate(pairs) if pair.p_panel is not None}
    for index, p in zip(for_panel, holm(list(for_panel.values())), strict=True):
        pairs[index] = replace(pairs[index], p_panel=p)
    for_any = {index: pair.p for index, pair in enumerate(pairs) if pair.p is not None}
    # Shaffer's factors need every pair to have a test.
    if len(for_any) == len(pairs):
        corrected = shaffer(list(for_any.values()), len(choices.systems))
    else:
        corrected = holm(list(for_any.values()))
    for index, p in zip(for_any, corrected, strict=True):
        # What these raters would not show again is not claimed for other raters either.
        p = max(p, pairs[index].p_panel or 0.0)
        pairs[index] = replace(pairs[index], p_adjusted=p, significant=p < LEVEL)
    return tuple(pairs)


def _uncorrected(choices: ChoiceArrays, a: int, b: int, gap: Estimate) -> Matchup:
    low, high, p = tested(gap.value, gap.for_any_raters)
    low_panel, high_panel, p_panel = tested(gap.value, gap.for_panel)
    wins_a, wins_b, ties = int(choices.wins[a, b]), int(choices.wins[b, a]), int(choices.ties[a, b])
    linked = bool(choices.linked_set[a] == choices.linked_set[b])
    exact = linked and bool(choices.tier[a] != choices.tier[b])
    if exact:
        low = high = low_panel = high_panel = None
        p_panel, p = _one_sided_ps(choices, a, b, p_panel, p)
    return Matchup(
        a=choices.systems[a],
        b=choices.systems[b],
        difference=gap.value,
        low=low,
        high=high,
        p=p,
        p_adjusted=None,
        p_welch=None,
        significant=False,
        weighted=False,
        reason=gap.reason,
        note=None,
        p_panel=p_panel,
        difference_panel=gap.value,
        low_panel=low_panel,
        high_panel=high_panel,
        exact=exact,
        wins_a=wins_a,
        wins_b=wins_b,
        ties=ties,
        linked=linked,
    )


def _one_sided_ps(
    choices: ChoiceArrays, a: int, b: int, p_panel: float | None, p: float | None
) -> tuple[float | None, float | None]:
    """The two p-values of systems in different tiers, whose choices have no variation to measure."""
    if p_panel is None:
        return None, None
    meetings = choices.involving(a) & choices.involving(b)
    by_items = _sign_test(choices.item[meetings])
    by_raters = max(by_items, _sign_test(choices.rater[meetings]))
    if np.count_nonzero(choices.linked_set == choices.linked_set[a]) == 2:
        return by_items, None if p is None else by_raters
    # Their choices against other systems are evidence too. Taking the better of two tests doubles the p.
    p_panel = min(1.0, 2 * min(by_items, p_panel))
    if p is None:
        return p_panel, None
    across = choices.tier[choices.a] != choices.tier[choices.b]
    for system in (a, b):
        tier = choices.tier[system]
        of_tier = (choices.tier[choices.a] == tier) | (choices.tier[choices.b] == tier)
        p = max(p, _sign_test(choices.rater[across & of_tier]))
    return p_panel, min(1.0, 2 * min(by_raters, p))


def _sign_test(clusters: Codes) -> float:
    """The chance that all of these raters, or items, would favour the same side if the sides were equal."""
    return min(1.0, max(SMALLEST_P, 2 * 0.5 ** len(np.unique(clusters))))
