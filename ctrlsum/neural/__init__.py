"""Everything that loads a pretrained model. Only workers and commands import this package."""

# This package serves the rest of sumlab, and has no public names.
__all__: list[str] = []
