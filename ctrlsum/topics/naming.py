"""First drafts of a topic's phrases and sentence, for a person to edit."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from ctrlsum import text

_PHRASES = 5
_CLAUSE = regex.compile(r"[\p{L}\p{M}]+(?: [\p{L}\p{M}]+)*")
_OPENERS = frozenset({"a", "an", "the", "of", "in", "for", "on", "with", "their", "its", "his", "her"})
# The words for "of", which join two nouns into one phrase.
_JOINERS = {
    "en": ("of",),
    "ca": ("de", "del"),
    "de": ("der", "des"),
    "es": ("de", "del"),
    "fr": ("de", "des", "du"),
    "it": ("di", "del", "della"),
    "nl": ("van",),
    "pt": ("de", "da", "do"),
}


def _signs_of_a_whole_phrase(before: str, after: str) -> int:
    """Counts the signs in the words around a phrase. An empty word is the edge of the clause."""
    signs = 0
    if before in _OPENERS:
        signs += 2
    elif not before:
        signs += 1
    if not after or after in text.STOP_WORDS:
        signs += 1
    return signs


def _english_candidates(example: str) -> Iterator[tuple[str, ...]]:
    """Pairs of content words, and "X of Y", once for each sign that they are a whole noun phrase."""
    for clause in _CLAUSE.findall(example):
        found = ["", *clause.lower().split(), ""]
        for size in (2, 3):
            for before, *phrase, after in text.ngrams(found, size + 2):
                ends = (phrase[0], phrase[-1])
                if any(word in text.STOP_WORDS or len(word) < 3 for word in ends):
                    continue
                if (size == 2 or phrase[1] == "of") and not phrase[-1].endswith(("ed", "ly")):
                    yield from [tuple(phrase)] * _signs_of_a_whole_phrase(before, after)


def _other_candidates(example: str, language: str) -> Iterator[tuple[str, ...]]:
    """Two content words, perhaps joined by a function word, as in "equipos de rescate".

    Each comes once for each of its sides at which a function word stands or the clause ends. Capitals are
    kept, because German nouns need them.
    """
    edges = text.stop_words(language) | {""}
    for clause in _CLAUSE.findall(example):
        found = ["", *clause.split(), ""]
        for size in (2, 3):
            for before, *phrase, after in text.ngrams(found, size + 2):
                if any(word.casefold() in edges or len(word) < 3 for word in (phrase[0], phrase[-1])):
                    continue
                if size == 2 or phrase[1] in _JOINERS.get(language, ()):
                    signs = (before.casefold() in edges) + (after.casefold() in edges)
                    yield from [tuple(phrase)] * signs


def _spellings(examples: Sequence[str]) -> dict[str, str]:
    """The commonest spelling of each case-folded word: "strasse" was written "Straße"."""
    counts = Counter(word for example in examples for word in " ".join(_CLAUSE.findall(example)).split())
    return {word.casefold(): word for word, _ in reversed(counts.most_common())}


def suggest_phrases(words: Sequence[str], examples: Sequence[str], language: str | None = None) -> list[str]:
    """Up to five phrases from the example articles that hold the topic's top `words` (strongest first).

    Single top words fill the list when the examples have too few phrases. By default, the language is
    detected from the examples.
    """
    language = language or text.language_of_most(examples)
    is_english = language == "en"
    weight = {word: 1 / (rank + 5) for rank, word in enumerate(words)}
    support: Counter[tuple[str, ...]] = Counter()
    for example in examples:
        candidates = _english_candidates(example) if is_english else _other_candidates(example, language)
        # The cap makes a phrase that several articles use outrank one that a single article repeats.
        support.update({phrase: min(signs, 5) for phrase, signs in Counter(candidates).items()})
    worth = {
        phrase: signs * sum(weight.get(word.casefold(), 0) for word in phrase)
        for phrase, signs in support.items()
        if signs > 1
    }
    ranked = sorted((phrase for phrase in worth if worth[phrase]), key=lambda phrase: -worth[phrase])
    spellings = {} if is_english else _spellings(examples)
    joiners = _JOINERS.get(language, ())
    chosen: list[str] = []
    used: set[str] = set()
    for phrase in [*ranked, *((spellings.get(word, word),) for word in words)]:
        stems = {text.stem(word.casefold(), language) for word in phrase if word not in joiners}
        if len(chosen) < _PHRASES and not stems & used:
            chosen.append(" ".join(phrase))
            used |= stems
    return chosen


def suggest_sentence(phrases: Sequence[str], language: str = "en") -> str:
    """The sentence form of a topic that NEWTS uses. Empty when there are no phrases.

    Phrases in another language are only listed, so that no English stands around them.
    """
    if not phrases:
        return ""
    if language not in ("en", ""):
        return ", ".join(phrases)
    listed = f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else phrases[0]
    return f"This topic is about {listed}."
