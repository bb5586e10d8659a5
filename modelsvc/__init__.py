"""Background jobs and the files that they produce. This package knows nothing of annotation."""

# The modules that the site uses. They are not imported here, because they need Django to be set up first.
__all__ = ["artifacts", "faults", "jobs", "models", "runner", "worker"]
