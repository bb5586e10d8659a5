"""The REST API, for scripts. A token acts as its member, in that one project."""
