"""Users' text in LaTeX: escaped, measured, and broken into lines."""

import re
import unicodedata

from ctrlsum.stats.cells import NUMERIC

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # Braces keep these from being read as an option of the line break before, or joined into a ligature.
    **{character: "{" + character + "}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
}
# Beyond ASCII, what pdflatex sets with no package. Its default font encoding lacks the other Latin letters.
_TYPESET = set("±ßæÆœŒøØłŁı–—‘’“”…¡¿")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
_GREEK |= {letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΥΦΨΩ"}
# Unicode spells lambda without the b.
_MATH = _GREEK | {"λ": "lambda", "Λ": "Lambda", "≥": "geq", "≤": "leq", "×": "times", "→": "rightarrow"}


# Upper limits on the widths of characters, in ems of Computer Modern, which is wider than Times.
_WIDTHS = {
    **dict.fromkeys('abcdeghknopquvxyz$#/\\_~^|?*{}"', 0.56),
    **dict.fromkeys("0123456789acegoz", 0.5),
    **dict.fromkeys("frst()I", 0.4),
    **dict.fromkeys(" -", 0.34),
    **dict.fromkeys("ijl.,:;!'`[]", 0.31),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZw&+<=>@±", 0.79),
    **dict.fromkeys("m%", 0.84),
}
_WIDEST = 1.05
# A character that pdflatex cannot set is written as its code, such as [U+6A21].
_CODE_WIDTH = 5.3
# A name may be broken after a space or one of these.
_PIECE = re.compile(r"[^ /_,=:-]*[ /_,=:-]*")


def escape(text: str) -> str:
    if NUMERIC.fullmatch(text):
        return figures(text)
    return _escape_words(_tidy(text))


def figures(text: str) -> str:
    """Text that holds only numbers and the marks between them."""
    return text.replace("%", r"\%").replace("-", "$-$").replace("< ", "$<$\\,").replace("±", r"$\pm$")


def paragraph(text: str) -> str:
    """Running text, in which a very long word may be broken anywhere."""
    words = (re.findall(".{1,24}", word) for word in _tidy(text).split(" "))
    escaped = " ".join(r"\allowbreak{}".join(map(_escape_words, parts)) for parts in words)
    return escaped.replace(r"p \textless{} ", r"$p$~$<$~")


def _escape_words(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, text)))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _latex_character(character: str) -> str:
    parts = unicodedata.normalize("NFD", character)
    base, mark = parts[0], parts[1:]
    if " " <= character <= "~" or character in _TYPESET:
        return _LATEX.get(character, character)
    if base.isascii() and base.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{base}}}"
    if character in _MATH:
        return f"$\\{_MATH[character]}$"
    return f"{{[U+{ord(character):04X}]}}"


def width(text: str) -> float:
    """No less than the width of this text as it is set, in ems."""
    # Before a digit, a hyphen may be set as a minus sign, which is wider.
    return sum(map(_character_width, _tidy(text) or text)) + 0.45 * len(re.findall(r"-\d", text))


def _character_width(character: str) -> float:
    if "[U+" in _latex_character(character):
        return _CODE_WIDTH
    return _WIDTHS.get(unicodedata.normalize("NFD", character)[0], _WIDEST)


def lines(text: str, limit: float) -> list[str]:
    """The text in lines of at most `limit` ems."""
    found = [""]
    for piece in _PIECE.findall(_tidy(text)):
        for part in [piece] if width(piece) <= limit else piece:
            if found[-1] and width(found[-1] + part) > limit:
                found.append("")
            found[-1] += part
    return [line.strip() for line in found if line.strip()] or [""]
