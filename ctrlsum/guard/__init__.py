"""The rule that the default system says only what the article says. Loads no model.

`support` tests a sentence against the article, `absence` tells what the article lacks of a request, and
`release` applies both. Every output of the default system is made by `release`.
"""

# This package serves the rest of sumlab, and has no public names.
__all__: list[str] = []
