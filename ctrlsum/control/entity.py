"""Entity control for a summarizer that was never trained for it: show it what concerns the entity."""

import random
import re
from collections.abc import Sequence

from ctrlsum.text import Span, sentence_spans, sentences

MIN_FOCUS_WORDS = 50
LEAD = 3


def mentions(text: str, entity: str) -> list[Span]:
    """Where `text` names the entity, in full or by the capitalised last word of its name."""
    parts = entity.split()
    if not parts:
        return []
    forms = [r"\s+".join(map(re.escape, parts))] + ([re.escape(parts[-1])] if parts[-1][0].isupper() else [])
    return [Span(*match.span()) for match in re.finditer(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)", text)]


def focus(article: str, entity: str) -> str:
    """The sentences that name the entity, however late they come, with neighbours if they are few words."""
    spans = sentence_spans(article)
    texts = [article[span.start : span.end] for span in spans]
    named = [index for index, text in enumerate(texts) if mentions(text, entity)]
    if not named:
        return article
    chosen = set(named)
    for index in (index + 1 for index in named if index + 1 < len(texts)):
        if sum(len(texts[i].split()) for i in chosen) < MIN_FOCUS_WORDS:
            chosen.add(index)
    return " ".join(texts[index] for index in sorted(chosen))


def choose_entities(article: str, entities: Sequence[str], seed: int = 0) -> dict[str, str]:
    """One "important" entity, named in the first three sentences, and one "unimportant", named only later.

    A kind is missing from the result when the article has no such entity. The reference summary plays no
    part, so the choice is no oracle.
    """
    lead = " ".join(sentences(article)[:LEAD])
    groups: dict[str, list[str]] = {"important": [], "unimportant": []}
    for entity in sorted(set(entities)):
        if not any(entity != other and f" {entity} " in f" {other} " for other in entities):
            groups["important" if mentions(lead, entity) else "unimportant"].append(entity)
    shuffle = random.Random(f"{seed}:{article}")
    return {group: shuffle.choice(names) for group, names in groups.items() if names}
