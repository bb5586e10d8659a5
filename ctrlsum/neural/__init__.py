"""Everything that loads a pretrained model. Only workers and commands import this package."""
