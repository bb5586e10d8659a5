"""Words, and the forms in which they are compared."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypeVar

import regex
import snowballstemmer

from ctrlsum.text.segment import Span

T = TypeVar("T")

# Chinese and Japanese put no space between words, so there each character stands for one.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_RUN = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]*"
_WORD = regex.compile(rf"{_RUN}(?:(?:['’]|(?<=\d)[.,](?=\d)){_RUN})*|[{_UNSPACED}]", regex.V1)
# Thai and its neighbours put none either. Without a dictionary, the unit is a letter with its marks.
_WITHOUT_SPACES = rf"{_UNSPACED}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
_UNSPACED_LETTER = regex.compile(rf"[[\p{{L}}]&&[{_WITHOUT_SPACES}]]\p{{M}}*", regex.V1)
# Korean joins its particles to a name, so there too a name may end in the middle of a word.
_GOES_ON = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_WITHOUT_SPACES}\p{{Hangul}}]]", regex.V1)
_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")

_FUNCTION_WORDS = """
a about above across after again against all almost along already also although always am among an and another
any anyone anything are around as at be because been before behind being below between both but by can cannot
could did do does doing done down during each either else even ever every few for from further had has have
having he her here hers herself him himself his how however i if in into is it its itself just least less many
may me might more most mr mrs ms much must my myself neither never no nor not now of off often on once one
only onto or other others our ours out over own per quite rather said same say says several shall she should
since so some someone something still such than that the their theirs them themselves then there therefore
these they this those though through thus to too toward towards under until up upon us very via was we were
what whatever when where whether which while who whom whose why will with within without would yet you your
yours yourself aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't
won't wouldn't i'd i'll i'm i've he'd he'll she'd she'll they'd they'll they're they've we'd we'll we're we've
you'd you'll you're you've
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

# These languages join an article or a pronoun to the next word: "l'eau", "dell'acqua".
_ELIDING = frozenset({"ca", "fr", "it"})
_ELIDED = regex.compile(r"^(?:\p{L}|\p{L}*qu|\p{L}{1,4}ll|un|quest)'")
# Norwegian's two written standards share one list of stop words and one stemmer.
_SHARED_WITH = {"nb": "no", "nn": "no"}


def word_spans(text: str) -> list[Span]:
    """Where each of `words(text)` is."""
    return [Span(*match.span()) for match in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    """Case-folded words. "don't" and "1,200.50" are one each; "well-known" is two."""
    return [
        word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold().replace("’", "'")
        for word in _WORD.findall(text)
    ]


def spaced_out(text: str) -> str:
    """Put spaces around each character of Chinese, Japanese, Thai, Lao, Khmer and Burmese."""
    return text if text.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", text)


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text as whole words, in the same case: "Alison" does not name "Ali"."""
    text, name = (
        " ".join(unicodedata.normalize("NFC", each).replace("’", "'").split()) for each in (text, name)
    )
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        begins_inside = start > 0 and _GOES_ON.match(text[start - 1]) and _GOES_ON.match(name[0])
        ends_inside = _GOES_ON.match(text[end : end + 1]) and _GOES_ON.match(name[-1])
        if not begins_inside and not ends_inside:
            return True
        start = text.find(name, start + 1)
    return False


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's function words, in the form that `words` gives. Empty if we have no list for it."""
    if language in ("en", ""):
        return STOP_WORDS
    import stopwordsiso

    listed = map(words, stopwordsiso.stopwords(_SHARED_WITH.get(language, language)))
    return frozenset(entry[0] for entry in listed if len(entry) == 1)


def content_words(text: str, language: str = "en") -> list[str]:
    """`words`, without possessive endings, the language's function words and lone ASCII characters."""
    bare = [word.removesuffix("'s") for word in words(text)]
    function_words = stop_words(language)
    if language in _ELIDING:
        bare = [_ELIDED.sub("", word) for word in bare if word not in function_words]
    return [word for word in bare if word not in function_words and (len(word) > 1 or not word.isascii())]


def ngrams(seq: Sequence[T], n: int) -> list[tuple[T, ...]]:
    if n < 1:
        raise ValueError(f"An n-gram has at least one item, not {n}.")
    return [tuple(seq[i : i + n]) for i in range(len(seq) - n + 1)]


def fold(word: str) -> str:
    """One of `words` without accents or a possessive ending: "müller's" gives "muller"."""
    letters = unicodedata.normalize("NFKD", word.removesuffix("'s"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _algorithm(language: str) -> str | None:
    """The name of the language's Snowball stemmer, which is the language's name in English."""
    from babel import Locale

    name = Locale("en").languages.get(_SHARED_WITH.get(language, language), "").lower()
    return name if name in snowballstemmer.algorithms() else None


@lru_cache(maxsize=50_000)
def stem(word: str, language: str = "en") -> str:
    """The stem of one of `words`. In a language that has no Snowball stemmer, the word is only folded.

    Only ROUGE uses NLTK's stemmer. Importing NLTK took 0.9 s and 88 MB, against 2 MB for this one, and
    every web process stems words to mark a rater's source.
    """
    # A stemmer is not thread-safe, so each call makes its own.
    if language in ("en", ""):
        return snowballstemmer.stemmer("english").stemWord(fold(word)[:40])
    algorithm = _algorithm(language)
    if algorithm is None:
        return fold(word)
    # Other languages' endings have accents, so the word is folded afterwards.
    return fold(snowballstemmer.stemmer(algorithm).stemWord(word.removesuffix("'s")[:40]))


def content_stems(text: str, language: str = "en") -> set[str]:
    return {stem(word, language) for word in content_words(text, language)}


def is_latin(text: str) -> bool:
    """Whether most letters are Latin. True of a text with no letters."""
    return 2 * len(_LATIN.findall(text)) >= len(_LETTER.findall(text))


def is_english(text: str) -> bool:
    """Whether prose of a paragraph or more is English, by its share of function words."""
    opening = text[:5000]
    found = words(opening)
    function_words = [word for word in found if len(word) > 1 and word in STOP_WORDS]
    return is_latin(opening) and len(function_words) >= 0.15 * len(found)
