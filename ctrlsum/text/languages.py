"""Which language a text is in, and what the languages are called. Codes are those of ISO 639-1."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

from ctrlsum.text.tokens import STOP_WORDS, is_latin, words

_RIGHT_TO_LEFT = frozenset({"ar", "dv", "fa", "he", "ks", "ps", "sd", "ug", "ur", "yi"})
_CHARACTERS_READ = 3000
_TEXTS_READ = 25
# Counted in bytes, because a few Chinese characters say as much as a few German words.
_FEWEST_BYTES = 20
# A guess at a text in the Latin alphabet must be this many times as likely as English.
_ODDS_AGAINST_ENGLISH = 10


@cache
def _names() -> dict[str, str]:
    from babel import Locale

    names = {code: name for code, name in Locale("en").languages.items() if len(code) == 2}
    return dict(sorted(names.items(), key=lambda item: item[1]))


class _Languages(Mapping[str, str]):
    """Each language's English name by its code, in the order of the names. They are read on first use."""

    def __getitem__(self, code: str) -> str:
        return _names()[code]

    def __iter__(self) -> Iterator[str]:
        return iter(_names())

    def __len__(self) -> int:
        return len(_names())


LANGUAGES: Mapping[str, str] = _Languages()


def language_name(code: str) -> str:
    """The language's name in English, or the code itself if it names no language."""
    return LANGUAGES.get(code, code)


def is_right_to_left(code: str) -> bool:
    return code in _RIGHT_TO_LEFT


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _is_plainly_english(found: list[str]) -> bool:
    """Other languages share a few of English's function words, such as "in" and "was", but not this many."""
    function_words = [word for word in found if len(word) > 1 and word in STOP_WORDS]
    is_varied = len(set(function_words)) >= 4 and "the" in function_words
    return is_varied and len(function_words) >= 0.25 * len(found)


def language_of(text: str) -> str:
    """The language of the text's opening, or "en" if it is too short to tell.

    A text that is not plainly English loads py3langid's model, which is large. Call this in a job or a
    command, and let pages read the stored answer.
    """
    opening = text[:_CHARACTERS_READ]
    found = [word for word in words(opening) if not word[0].isdigit()]
    if len("".join(found).encode()) < _FEWEST_BYTES or _is_plainly_english(found):
        return "en"
    # The model also knows dialects, which have longer codes. Their nearest language stands for them.
    chances = {code: chance for code, chance in _identifier().rank(opening) if code in LANGUAGES}
    best = max(chances, key=lambda code: chances[code])
    if is_latin(opening) and chances[best] < _ODDS_AGAINST_ENGLISH * chances["en"]:
        return "en"
    return best


def language_of_most(texts: Iterable[str]) -> str:
    """The commonest language among the first texts, or "en" if there are none."""
    votes = Counter(language_of(text) for text in islice(texts, _TEXTS_READ))
    return votes.most_common(1)[0][0] if votes else "en"
