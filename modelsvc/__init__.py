"""Background jobs and the files they produce. Knows nothing of annotation."""
