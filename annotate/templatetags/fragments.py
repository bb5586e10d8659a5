"""`{% same_for a b %}…{% endsame_for %}`, for the parts of a rater's screen that seldom differ.

Its content is rendered once for each language and each value of its arguments, which must be hashable, so it
may depend on nothing else. Django's own `cache` tag costs about as much as it would save here.
"""

from collections.abc import Hashable, Iterable

from django import template
from django.template.base import FilterExpression, NodeList, Parser, Token

from annotate.designs import Question
from annotate.languages import active

register = template.Library()

MOST_KEPT = 100


class SameFor(template.Node):
    def __init__(self, nodelist: NodeList, arguments: list[FilterExpression]) -> None:
        self.nodelist = nodelist
        self.arguments = arguments
        self.rendered: dict[Hashable, str] = {}

    def render(self, context: template.Context) -> str:
        key = (active.current(), *(argument.resolve(context) for argument in self.arguments))
        text = self.rendered.get(key)
        if text is None:
            if len(self.rendered) >= MOST_KEPT:
                self.rendered.clear()
            text = self.rendered[key] = self.nodelist.render(context)
        return text


@register.filter
def looks(fields: Iterable[tuple[Question, str, str | None]]) -> Hashable:
    """All that some questions' fields are drawn from, with their answers and problems."""
    return tuple(
        (each.name, each.criterion, *each.options.values(), given, problem)
        + ((each.text, each.source) if each.kind.field_uses_text else ())
        for each, given, problem in fields
    )


@register.tag
def same_for(parser: Parser, token: Token) -> SameFor:
    arguments = [parser.compile_filter(word) for word in token.split_contents()[1:]]
    nodelist = parser.parse(["endsame_for"])
    parser.delete_first_token()
    return SameFor(nodelist, arguments)
