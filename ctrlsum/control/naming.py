"""Guessing the names in a text from its capitals, with no model."""

import regex

from ctrlsum.text import STOP_WORDS, sentences

_TITLES = """
dr mr mrs ms miss mx prof professor sir dame rev reverend doctor mayor president senator sen rep gov governor
councillor chancellor minister secretary speaker judge sgt sergeant lt lieutenant col colonel gen capt cpl
detective det inspector constable officer chief ceo chairman chairwoman director manager coach spokesman
spokeswoman surgeon prime vice deputy former mp qc commissioner prosecutor
nurse warden treasurer lawyer attorney solicitor coroner superintendent sheriff ambassador
congressman congresswoman councilman councilwoman headteacher researcher scientist economist journalist
photographer actor actress singer striker midfielder goalkeeper
"""
# These are not part of a name when they stand before one, or alone.
TITLES = frozenset(_TITLES.split())
# Titles that may also be part of a name, as in "General Motors" and "King Street".
RANKS = frozenset({"captain", "general", "king", "queen", "prince", "princess", "lord", "lady", "pope"})
WEEKDAYS = frozenset({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"})
_MONTHS = """
january february march april may june july august september october november december
jan feb mar apr jun jul aug sep sept oct nov dec
"""
MONTHS = frozenset(_MONTHS.split())
_INSTITUTIONS = """
School College University Academy Hospital Church Station Airport Park Street Road Centre Center Council Club
"""
INSTITUTIONS = frozenset(_INSTITUTIONS.split())
_NEWSPAPERS = frozenset({"Times", "Telegraph", "Mirror", "Express", "Post", "Herald"})

_WORD = r"(?:\p{Lu}['’]|[ae]l-)?\p{Lu}[\p{L}\p{M}]{1,40}(?:-\p{Lu}\p{L}{1,40}){0,2}"
# "Bank of England" is one name, but "Ann Lee of Brayle" is two.
_TAKES_OF = (
    "Bank|University|College|Institute|Museum|Department|Ministry|Bureau|House|Court|Church|Council|Republic"
    "|States|Gulf|Isle|Prince|Princess|Duke|Duchess"
)
_BETWEEN = (
    rf"(?:(?<=\bSt)\.|(?<=\b(?:{_TAKES_OF})) of| and(?= Sons\b)"
    rf"| (?:de|del|da|di|van|von|der|la|bin|&|\p{{Lu}}\.)){{0,2}} "
)
# What comes before the first word of a sentence, also of one inside a quotation.
_OPENING = regex.compile(r"^\W*|[.!?:][\"'”’]? [\"'“‘]?|, [\"'“‘]")
_AFTER_PLACE_WORD = regex.compile(rf"\b(?:in|at|near) ({_WORD})\b(?! \p{{Lu}})")
_RUN = regex.compile(rf"(?<!\w){_WORD}(?:{_BETWEEN}{_WORD}){{0,7}}")


def name_forms(text: str) -> list[str]:
    """Each way in which the text names something, such as "Ann Lee" and "Lee", in order of first mention."""
    common = set(regex.findall(r"\b\p{Ll}+", text)) | STOP_WORDS
    found = []
    for sentence in sentences(text):
        openings = {match.end() for match in _OPENING.finditer(sentence)}
        for match in _RUN.finditer(sentence):
            first, _, rest = match[0].partition(" ")
            run = match[0]
            if sentence.startswith(("'t", "’t"), match.end()):  # As in "Didn't".
                continue
            is_function_word = first.lower() in STOP_WORDS and not first.isupper()
            # A sentence's first word has a capital whether or not it is a name.
            may_be_common = not rest or (first.lower() in common and rest[0].isupper())
            if is_function_word or (match.start() in openings and may_be_common):
                run = rest
            found += without_titles_and_dates(run)
    return list(dict.fromkeys(found))


def names(text: str) -> list[str]:
    """The text's names in order of first mention, without those that only shorten another."""
    forms = name_forms(text)
    pieces = set()
    for form in forms:
        parts = form.lower().split()
        if len(parts) > 1:
            pieces.add(parts[0])
            pieces.update(" ".join(parts[start:]) for start in range(1, len(parts)))
    # Brayle is a name of its own beside Brayle Rovers.
    places = set(_AFTER_PLACE_WORD.findall(text)) | {form.partition(" of ")[2] for form in forms}
    found: dict[str, str] = {}
    for form in forms:
        is_new = form.lower() not in found or found[form.lower()].isupper()
        if is_new and (form.lower() not in pieces or form in places):
            found[form.lower()] = form
    return list(found.values())


def without_titles_and_dates(run: str) -> list[str]:
    """The names in a run of words: "Harlow Cycles CEO Ann Lee Tuesday" holds two, and "Dr" none."""
    parts = run.split()
    groups: list[list[str]] = [[]]
    for index, part in enumerate(parts):
        word = part.lower().rstrip(".")
        following = parts[index + 1 : index + 2]
        is_surname = not following and len(groups[-1]) == 1  # As in "Igor Judge".
        is_day = word in WEEKDAYS and not _NEWSPAPERS.intersection(following)
        is_title = word in TITLES or word.endswith("ologist")
        if is_day or (is_title and not is_surname):
            groups.append([])
        else:
            groups[-1].append(part)
    found = (" ".join(group) for group in groups)
    return [name for name in found if len(name) > 1 and name.lower().rstrip(".") not in MONTHS]
