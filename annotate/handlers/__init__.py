"""Job bodies: rows -> ctrlsum -> actions. Only workers import these."""
