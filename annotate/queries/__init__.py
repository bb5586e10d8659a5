"""Functions that read the database. Nothing here changes it."""
