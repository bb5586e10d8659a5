"""The sentences that say how a study's items were drawn, written from its record and its items."""

from collections import Counter
from collections.abc import Mapping

from annotate.designs import PILOT
from annotate.models import Experiment, Study
from annotate.models.inputs import Draw, ExperimentInputs
from annotate.queries.additions import additions
from annotate.queries.captions import describe_sample
from annotate.queries.inputs import draw_of, recorded
from annotate.queries.recognisable import telling_habits
from ctrlsum.stats.wording import count, listed

# More groups than this are counted, and not listed.
MAX_LISTED = 8


def sampling(study: Study) -> str:
    """Empty for an imported study, whose sampling sumlab cannot know."""
    if not study.population:
        return ""
    return f"{_first_draw(study)} {additions(study)}".strip()


def _first_draw(study: Study) -> str:
    rows = list(study.items.filter(addition=None).values_list("article", "group"))
    drawn, articles = Counter(group for _, group in rows), len({article for article, _ in rows})
    sample = f"{count(len(rows), 'item')} on {count(articles, 'article')}"
    if study.design.key == PILOT.key:
        return (
            f"The sample of {sample} was drawn at random (seed {study.seed}) from the "
            f"{study.population:,} that the filters had checked, whatever their verdict."
        )
    how = draw_of(study)
    if how is None:
        sentences = [f"The sample of {sample} was drawn from {study.population:,} (seed {study.seed})."]
        if any(drawn):
            sentences += [_groups(drawn), "How the groups were sampled was not recorded."]
        return " ".join(sentences)

    if how.listed:
        sentences = [
            f"The researchers chose the {sample} themselves, from {how.requests:,} available. "
            "That is no random sample, so the results may not hold for other items."
        ]
    elif len(rows) == how.requests:
        sentences = [f"The study took every item available: {sample}."]
    else:
        sentences = [f"The sample of {sample} was drawn {_manner(study, how, drawn)}."]
    if experiment := Experiment.objects.filter(pk=how.experiment or 0).first():
        sentences.append("The items available were those of an experiment.")
        sentences += describe_sample(experiment, how.task, recorded(experiment, ExperimentInputs))
    if any(how.groups):
        sentences.append(_groups({group: drawn[group] for group in how.groups}))
    if how.identical:
        sentences.append(f"The draw passed over {count(how.identical, 'item')} with identical summaries.")
    if how.other_writers:
        sentences.append(
            "Where several writers had answered a request, one summary was picked at random, "
            f"which leaves out {how.other_writers:,}."
        )
    return " ".join(sentences)


def _manner(study: Study, how: Draw, drawn: Counter[str]) -> str:
    manner = f"at random (seed {study.seed}) from "
    if how.requests == how.articles:
        manner += f"{how.requests:,}"
    else:
        manner += f"{how.requests:,} items on {count(how.articles, 'article')}"
        if how.one_an_article:
            manner += ", with at most one for each article"
    if len(how.groups) > 1:
        manner += ", taking from each group in turn"
        sizes = [drawn[group] for group in how.groups]
        if max(sizes) - min(sizes) > 1:
            manner += " until a group ran out"
    return manner


def _groups(drawn: Mapping[str, int]) -> str:
    if len(drawn) > MAX_LISTED:
        return f"The items are from {sum(map(bool, drawn.values()))} of {len(drawn)} groups."
    sizes = ", ".join(f"{size:,} {group or 'in no group'}" for group, size in sorted(drawn.items()))
    return f"Items by group: {sizes}."


def about_systems(study: Study, how: Draw | None) -> str:
    """What bears on a fair comparison of the systems."""
    if how is None:
        return ""
    sentences = []
    if how.contenders > len(study.systems):
        sentences.append(f"The systems are the best {len(study.systems)} of {how.contenders} by ROUGE-1.")
    if how.uncontrolled:
        sentences.append(f"The request was not given to {' or '.join(how.uncontrolled)}.")
    if habits := telling_habits(study):
        sentences.append(f"Raters could have told systems apart, since some wrote {listed(habits)}.")
    if how.normalised:
        sentences.append(
            "To hide the systems' own casing and tokenisation, every summary was "
            "detokenised and recased from its source by the same rules before raters saw it."
        )
    return " ".join([*sentences, advantages(how)]).strip()


def advantages(how: Draw | None) -> str:
    """Which systems had seen what they are judged on, or were spared their failures. Captions repeat it."""
    if how is None:
        return ""
    sentences = [
        f"{name} took its request from the reference summary."
        for name, signature in how.signatures.items()
        if signature.endswith("|oracle")
    ]
    sentences += [
        f"For {count(items, 'item')}, the article is in the training data of {name}."
        for name, items in how.trained_on.items()
    ]
    return " ".join([*sentences, *failures_left_out(how)])


def failures_left_out(how: Draw | None) -> list[str]:
    return [
        f"{name} gave no summary for {count(requests, 'request')}, which no system is therefore rated on."
        for name, requests in (how.unanswered if how else {}).items()
    ]
