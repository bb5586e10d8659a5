"""The built-in metrics, grouped by what they compare a summary with."""
