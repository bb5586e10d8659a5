"""Fonts for the scripts that matplotlib's own font lacks, from those installed on the machine."""

from functools import lru_cache

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, findSystemFonts, fontManager, get_font
from matplotlib.text import Text

OWN_FAMILY = "DejaVu Sans"


def families_for(text: str) -> tuple[list[str], frozenset[str]]:
    """The font families that this text needs, and the characters that no installed font has."""
    own = get_font(findfont(OWN_FAMILY)).get_charmap()
    lacking = frozenset(character for character in text if character != "\n" and ord(character) not in own)
    if not lacking:
        return [OWN_FAMILY], lacking
    families, missing = _covering(lacking)
    return [OWN_FAMILY, *families], missing


@lru_cache(100)
def _covering(missing: frozenset[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    families = []
    # The files are searched, not matplotlib's list of them, which misses a font that was installed later.
    for path in sorted(findSystemFonts(), key=_preference):
        try:
            font = get_font(path)
        except (OSError, RuntimeError):
            continue  # A font of bitmaps, such as one of coloured emoji, cannot be scaled.
        covered = {character for character in missing if font.get_char_index(ord(character))}
        if covered and font.scalable and "Last" not in font.family_name:
            fontManager.addfont(path)
            families.append(font.family_name)
            missing -= covered
        if not missing:
            break
    return tuple(families), missing


def _preference(path: str) -> tuple[bool, bool, str]:
    """Plain sans-serif fonts come first, since they match the rest of a plot."""
    name = path.lower()
    return any(style in name for style in ("bold", "italic", "oblique", "mono")), "sans" not in name, path


def spell_out(figure: Figure, missing: frozenset[str]) -> None:
    """Write each character that no font has as its code, as LaTeX tables do, so that names stay apart."""
    codes = {ord(character): f"[U+{ord(character):04X}]" for character in missing}
    for axes in figure.axes:
        # An axis writes its labels afresh whenever it is drawn, so they must be changed through it.
        for axis in (axes.xaxis, axes.yaxis):
            labels = [label.get_text() for label in axis.get_ticklabels()]
            if missing & set("".join(labels)):
                axis.set_ticks(axis.get_ticklocs(), [label.translate(codes) for label in labels])
    for text in figure.findobj(Text):
        text.set_text(text.get_text().translate(codes))
