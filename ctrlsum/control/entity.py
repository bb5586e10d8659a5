"""Entities: where an article names them, and what it says of them."""

import random
import re
from collections.abc import Sequence

import regex

from ctrlsum.text import STOP_WORDS, Span, sentences

MIN_FOCUS_WORDS, MAX_FOCUS_WORDS = 40, 70
LEAD = 3
_WORD = r"(?:\p{Lu}['’])?\p{Lu}[\p{L}\p{M}]{1,40}(?:-\p{Lu}\p{L}{1,40})?"
_NAME = regex.compile(rf"(?<!\w){_WORD}(?: {_WORD}){{0,5}}")


def names(text: str) -> list[str]:
    """Runs of capitalised words, in order of first mention: a guess at the entities that needs no model."""
    lower = set(regex.findall(r"\b\p{Ll}+", text)) | STOP_WORDS
    found: dict[str, None] = {}
    for sentence in sentences(text):
        for match in _NAME.finditer(sentence):
            first, _, rest = match[0].partition(" ")
            # A sentence's first word has its capital anyway.
            opens = not regex.search(r"\w", sentence, endpos=match.start())
            common = first.lower() in STOP_WORDS or (opens and (not rest or first.lower() in lower))
            found[rest if common else match[0]] = None
    return [name for name in found if name]


def mentions(text: str, entity: str) -> list[Span]:
    """Where `text` names the entity, in full or by the capitalised last word of its name."""
    parts = entity.split()
    if not parts:
        return []
    forms = [r"\s+".join(map(re.escape, parts))] + ([re.escape(parts[-1])] if parts[-1][0].isupper() else [])
    return [Span(*match.span()) for match in re.finditer(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)", text)]


def focus(article: str, entities: Sequence[str]) -> str:
    """The first sentences that name the entities, however late they come. Empty if none does.

    Those with a name in full go before those with only its last word. If short, they get their neighbours.
    """
    texts = sentences(article)
    chosen: set[int] = set()
    for entity in entities:
        named = [index for index, text in enumerate(texts) if entity in text or mentions(text, entity)]
        named.sort(key=lambda index: (entity not in texts[index], not mentions(texts[index], entity)))
        following = [index + 1 for index in named if index + 1 < len(texts)]
        mine: dict[str, int] = {}
        for candidates, enough in ((named, MAX_FOCUS_WORDS), (following, MIN_FOCUS_WORDS)):
            for index in candidates:
                if sum(len(text.split()) for text in mine) < enough / len(entities):
                    mine.setdefault(texts[index], index)
        chosen.update(mine.values())
    return " ".join(texts[index] for index in sorted(chosen))


def run_up(text: str, entity: str) -> str:
    """The shortest run from the start of a clause through the entity. Empty if it is absent."""
    found = []
    for sentence in sentences(text):
        if (start := sentence.find(entity)) >= 0:
            clause = re.split(r"[:;] | -+ | [–—] ", sentence[:start])[-1].lstrip("'\"‘“")
            found.append(clause[:1].upper() + clause[1:] + entity)
    return min(found, key=len, default="")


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
