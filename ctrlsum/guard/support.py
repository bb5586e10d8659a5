"""Testing whether an article supports a sentence. The test compares words, and says no when in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from ctrlsum.text import STOP_WORDS, fold, sentences, stem, word_spans, words

_SAYING = frozenset({"say", "says", "said", "adds", "added"})
_GLUE = """
a an the and is are was were be been has have had he she it they his her its their him them that this who
which also of in on at
"""
# What a summary may add to the article's words in order to join them.
GLUE = frozenset(_GLUE.split()) | _SAYING
_MASCULINE = frozenset({"he", "him", "his"})
_FEMININE = frozenset({"she", "her", "hers"})
_CLAUSE_OPENERS = """
and but or as after before because while when where which who whose since although though in on at during with
according including following despite
"""
# A sentence may stop before one of these, where the article goes on.
CLAUSE_OPENERS = frozenset(_CLAUSE_OPENERS.split())
NEGATIONS = frozenset({"not", "no", "never", "cannot", "neither", "nor", "without", "nobody", "none"})
HEDGES = frozenset({"may", "might", "could", "allegedly", "alleged", "reportedly", "possibly"})
# A number means something else without the one of these that stands before it.
BOUNDS = (
    "at least",
    "at most",
    "more than",
    "less than",
    "fewer than",
    "up to",
    "nearly",
    "almost",
    "over",
    "under",
)
_NUMBER_WORDS = """
one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
trillion
"""
NUMBER_WORDS = frozenset(_NUMBER_WORDS.split())
_PAUSE = regex.compile(r"[,.;:!?()\[\]–—|…]|--| - ")
_SIGN = regex.compile(r"(?:(?<!\w)[-−])?\p{Sc}?$")
# News highlights, which BART learnt from, have no full stop after a closing quotation mark.
_FULL_STOP = regex.compile(r"[\p{Sentence_Terminal}…\"”][\s'’)\]]*$")


@dataclass(frozen=True)
class Word:
    """A word of a sentence, with what around it changes its meaning."""

    # Without case or accents. A number keeps its sign, currency and per cent mark.
    text: str
    capital: bool
    # The next word, or nothing if punctuation or the end comes first.
    following: str
    # Whether a word such as "not", or one such as "might", stands before it.
    negated: bool
    hedged: bool
    # The one of `BOUNDS` that stands before it, if any.
    bound: str

    @property
    def is_number(self) -> bool:
        return self.text in NUMBER_WORDS or any(character.isdigit() for character in self.text)

    @property
    def claim(self) -> tuple[str, bool, bool]:
        return stem(self.text), self.negated, self.hedged


def read(sentence: str) -> list[Word]:
    spans = word_spans(sentence)
    spelt = [sentence[span.start : span.end] for span in spans]
    plain = [fold("".join(words(each))) for each in spelt]
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(sentence)]
    gaps = [sentence[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    found = []
    negated = hedged = False
    for index, text in enumerate(plain):
        paused = index + 1 == len(plain) or bool(_PAUSE.search(gaps[index + 1]))
        if text[:1].isdigit():
            sign = _SIGN.search(sentence, max(spans[index].start - 2, 0), spans[index].start)
            if sign:
                text = sign[0] + text
            if gaps[index + 1].startswith("%"):
                text += "%"
        before = plain[max(index - 2, 0) : index]
        bound = next((each for each in (" ".join(before), *before[-1:]) if each in BOUNDS), "")
        following = "" if paused else plain[index + 1]
        found.append(Word(text, spelt[index][0].isupper(), following, negated, hedged, bound))
        if text in NEGATIONS or text.endswith("n't"):
            negated = True
        elif text in HEDGES and spelt[index].islower():
            hedged = True
        elif text not in STOP_WORDS or paused:
            negated = hedged = False
    return found


class Support:
    """An article's sentences, against which a summary's are tested."""

    def __init__(self, article: str, language: str = "en") -> None:
        self.sentences = sentences(article, language)
        self._read = [read(sentence) for sentence in self.sentences]
        self._stems = [_content(sentence) for sentence in self._read]
        self._name_pairs = {pair for sentence in self._read for pair in _name_pairs(sentence)}

    def closest(self, sentence: str) -> list[int]:
        """The indexes of the three sentences, or fewer, that share most words with this one, best first."""
        stems = _content(read(sentence))
        shared = [len(stems & each) for each in self._stems]
        ranked = sorted(range(len(shared)), key=lambda index: -shared[index])
        return [index for index in ranked[:3] if shared[index]]

    def holds(self, sentence: str) -> bool:
        """Whether it is a whole sentence that one of the article's, or two neighbours, support."""
        if sentence in self.sentences:
            return True
        said = read(sentence)
        # A first word such as "The" or "But" is no part of a name.
        named = said[1:] if said and said[0].text in STOP_WORDS else said
        if not _FULL_STOP.search(sentence) or not _name_pairs(named) <= self._name_pairs:
            return False
        for index in self.closest(sentence):
            for first in {max(index - 1, 0), index}:
                passage = [word for each in self._read[first : first + 2] for word in each]
                if self._passage_holds(passage, said):
                    return True
        return False

    def _passage_holds(self, passage: Sequence[Word], said: Sequence[Word]) -> bool:
        """Whether the passage has each word that was said, and lets a sentence end at the last one."""
        spelt = {word.text for word in passage}
        claims = {word.claim for word in passage}
        # A name may be given in full where the passage has only a part of it.
        completed = {
            name for pair in _name_pairs(said) & self._name_pairs if spelt & {*pair} for name in pair
        }
        for position, word in enumerate(said):
            if word.is_number:
                supported = any(_counts_the_same(word, other) for other in passage)
            elif word.capital and word.text in completed:
                supported = True
            elif word.capital and position > 0:
                supported = any(other.capital and other.text == word.text for other in passage)
            elif word.text in GLUE:
                supported = not _changes_gender(word.text, spelt)
            elif word.text in STOP_WORDS:
                supported = word.text in spelt
            elif word.capital:
                supported = word.text in spelt and word.claim in claims
            else:
                supported = word.claim in claims
            if not supported:
                return False
        last = said[-1].text
        return last in _SAYING or any(word.text == last and _may_end(word) for word in passage)


def _content(sentence: Sequence[Word]) -> set[str]:
    return {stem(word.text) for word in sentence if word.text not in STOP_WORDS}


def _name_pairs(sentence: Sequence[Word]) -> set[tuple[str, str]]:
    """Neighbouring capitalised words, so that no name is made from the halves of two."""
    return {
        (first.text, second.text)
        for first, second in pairwise(sentence)
        if first.capital and second.capital and first.following
    }


def _counts_the_same(said: Word, source: Word) -> bool:
    """Whether it is the same number, of the same thing."""
    if (said.text, said.negated, said.bound) != (source.text, source.negated, source.bound):
        return False
    stands_alone = all(not word.following or word.following in STOP_WORDS for word in (said, source))
    return stands_alone or said.following == source.following


def _changes_gender(pronoun: str, passage: set[str]) -> bool:
    """Whether it says "he" where the passage has only "she", or the reverse."""
    for own, other in ((_MASCULINE, _FEMININE), (_FEMININE, _MASCULINE)):
        if pronoun in own and passage & other and not passage & own:
            return True
    return False


def _may_end(word: Word) -> bool:
    """Whether a sentence may stop at this word. "Down to one lane" may not stop at "down"."""
    return not word.following or (word.text not in STOP_WORDS and word.following in CLAUSE_OPENERS)
