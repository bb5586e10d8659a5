"""What the load and fault benchmarks share."""
