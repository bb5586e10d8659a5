"""The bodies of jobs. Each reads rows, calls `ctrlsum`, and stores the result through an action."""
