"""Readers and writers of users' files. Nothing here touches the database."""
