class Refused(Exception):
    """The request cannot be met, and nothing was stored. The message tells the user why, and what to do."""
