"""A researcher's guidelines, from Markdown to HTML that is safe to show."""

from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# This preset shows any HTML as text, and makes no link of an address that could run a script. Images are
# turned off, because fetching one would tell another site who is rating.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


@lru_cache(50)
def guidelines_html(markdown: str) -> SafeString:
    tokens = _MARKDOWN.parse(markdown)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        # They stand under the page's own second-level heading.
        token.tag = f"h{min(6, 3 + levels.index(token.tag))}"
    for token in tokens:
        # The site's content security policy forbids the inline style that aligns a table's column.
        token.attrs.pop("style", None)
        for child in token.children or ():
            if child.type == "link_open":
                # A rater's address is their credential, so the other site must not learn it.
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
