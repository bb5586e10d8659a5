"""Finding the messages that are marked for translation. Babel does it, so gettext need not be installed."""

import io
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.conf import settings
from django.utils.translation.template import templatize

import ctrlsum
from annotate.designs.design import BUILT_IN_DESIGNS
from annotate.designs.kinds.marks import CATEGORIES
from annotate.languages.wording import BUILT_IN, SCRIPT

_PACKAGE = Path(__file__).resolve().parents[1]
_KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    "gettext_lazy": None,
    "ngettext_lazy": DEFAULT_KEYWORDS["ngettext"],
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
}


def marked_messages() -> Catalog:
    """Every message of the code, the templates, the scripts and the presets, with no translations."""
    catalogue = Catalog(project="sumlab")
    for folder in (_PACKAGE, Path(ctrlsum.__file__).parent):
        for path in sorted(folder.rglob("*.py")):
            source = path.read_text("utf-8")
            if "gettext" in source:
                _add(catalogue, "python", source, path.relative_to(folder.parent))
    for folder in settings.TEMPLATES[0]["DIRS"]:  # type: ignore[attr-defined]
        for path in sorted(folder.rglob("*.html")):
            # Django turns a template into calls of gettext. The brackets make its indentation harmless.
            source = f"({templatize(path.read_text('utf-8'))}\n)"
            _add(catalogue, "python", source, path.relative_to(folder.parent))
    for path in sorted(_PACKAGE.glob("static/**/*.js")):
        _add(catalogue, "javascript", path.read_text("utf-8"), path.relative_to(_PACKAGE.parent), SCRIPT)
    for text in filter(None, _preset_texts()):
        catalogue.add(text, locations=[("annotate/designs/presets.toml", 0)], context=BUILT_IN)
    return catalogue


def _add(catalogue: Catalog, syntax: str, source: str, place: Path, context: str | None = None) -> None:
    options = {"encoding": "utf-8", "parse_template_string": True}
    found = extract(syntax, io.BytesIO(source.encode()), _KEYWORDS, ["Translators:"], options)
    for _, message, comments, own_context in found:
        locations = [(place.as_posix(), 0)]
        catalogue.add(message, locations=locations, auto_comments=comments, context=context or own_context)


def _preset_texts() -> Iterator[str]:
    """What raters read of the built-in designs."""
    yield from CATEGORIES
    for design in BUILT_IN_DESIGNS:
        yield design.instructions
        for criterion in design.criteria:
            yield from (criterion.name, criterion.question, *criterion.anchors)
        for page in design.pages:
            for exercise in page.exercises:
                yield from (exercise.source, exercise.value, *exercise.texts, exercise.lesson)
