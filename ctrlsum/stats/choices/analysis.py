"""The whole analysis of one criterion's choices."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ctrlsum.stats.choices import habits
from ctrlsum.stats.choices.advice import advise
from ctrlsum.stats.choices.data import Choice, ChoiceArrays
from ctrlsum.stats.choices.matchups import NOT_LINKED, matchups
from ctrlsum.stats.choices.model import Estimate, Model, tested
from ctrlsum.stats.choices.results import ChoiceAnalysis, Strength
from ctrlsum.stats.choices.sentences import conclusion, method
from ctrlsum.stats.moments import Undefined
from ctrlsum.stats.results import LEVEL

# The version of the method. Raise it when the same choices would give other figures.
VERSION = 1
METHOD = "model:bradley-terry,ties-half|test:raters+items,banerjee|correction:shaffer|panel:items,holm"
# A gap is small if it is within half of this, which is 0.4 in log-odds, or 60 wins to 40.
SD = 0.8


def analyze_choices(choices: Sequence[Choice], *, choices_per_screen: float = 1) -> ChoiceAnalysis:
    """Wins, strengths, tests, biases and agreement. Raises ValueError for no choices, or impossible ones.

    If each screen implied several choices, `choices_per_screen` lets the advice count screens.
    """
    arrays = ChoiceArrays.of(choices)
    model = Model(arrays)
    order = sorted(range(model.size), key=lambda system: -round(float(model.parameters[system]), 8))
    gaps = {(a, b): _gap(model, a, b) for a, b in combinations(order, 2)}
    pairs = matchups(arrays, gaps)
    open_pairs = [
        (pair, gap)
        for pair, gap in zip(pairs, gaps.values(), strict=True)
        if pair.a == pairs[0].a and gap.parts and not pair.significant and not pair.exact
    ]
    sets: dict[int, list[str]] = {}
    for system in order:
        sets.setdefault(int(arrays.linked_set[system]), []).append(arrays.systems[system])
    try:
        by_level, kappa = habits.agreement(arrays)
        reasons = {}
    except Undefined as reason:
        by_level, kappa = {}, None
        reasons = dict.fromkeys(("alpha_ordinal", "fleiss_kappa"), str(reason))
    analysis = ChoiceAnalysis(
        # Strengths are printed as plain numbers, as on this scale.
        scale="ordinal",
        n_ratings=len(choices),
        n_items=len(arrays.items),
        n_raters=len(arrays.raters),
        systems={arrays.systems[system]: _strength(model, system) for system in order},
        pairs=pairs,
        alpha_ordinal=by_level["ordinal"].value if by_level else None,
        fleiss_kappa=kappa,
        reasons=reasons,
        raters={},
        position=None,
        conclusion="",
        method="",
        signature=f"{METHOD}|level:{LEVEL}|v:{VERSION}",
        alphas=by_level,
        advice=advise(arrays, open_pairs, choices_per_screen),
        sd=SD,
        sets=tuple(tuple(names) for names in sets.values()),
        biases=habits.biases(arrays),
        choosers=habits.choosers(arrays),
        separated=any(pair.exact for pair in pairs),
    )
    return replace(analysis, conclusion=conclusion(analysis), method=method({"": analysis}))


def _gap(model: Model, a: int, b: int) -> Estimate:
    if model.choices.linked_set[a] != model.choices.linked_set[b]:
        return Estimate(0.0, reason=NOT_LINKED)
    contrast = np.zeros(model.size)
    contrast[[a, b]] = 1, -1
    return model.estimate(contrast)


def _strength(model: Model, system: int) -> Strength:
    choices = model.choices
    same_set = choices.linked_set == choices.linked_set[system]
    contrast = -same_set.astype(float) / same_set.sum()
    contrast[system] += 1
    estimate = model.estimate(contrast)
    wins, losses = int(choices.wins[system].sum()), int(choices.wins[:, system].sum())
    ties = int(choices.ties[system].sum())
    if not ties and not (wins and losses):
        reason = f"it never {'lost' if wins else 'won'}, so its strength could be further out"
        estimate = Estimate(estimate.value, reason=reason)
    low, high, _ = tested(estimate.value, estimate.for_any_raters)
    low_panel, high_panel, _ = tested(estimate.value, estimate.for_panel)
    rows = choices.involving(system)
    return Strength(
        n=wins + ties + losses,
        n_items=len(np.unique(choices.item[rows])),
        n_raters=len(np.unique(choices.rater[rows])),
        mean=estimate.value,
        low=low,
        high=high,
        mean_of_medians=estimate.value,
        majority=None,
        distribution={0.0: losses, 0.5: ties, 1.0: wins},
        reason=estimate.reason,
        low_panel=low_panel,
        high_panel=high_panel,
        wins=wins,
        ties=ties,
        losses=losses,
    )
