"""Statistics for side-by-side choices and best-worst scaling. docs/side-by-side.md has the method."""
