"""Encrypting a secret for the database, with a key derived from the site's own."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def cipher(service: str, secret: str) -> Fernet:
    """Each kind of secret has its own key."""
    return Fernet(base64.urlsafe_b64encode(salted_hmac(service, secret, algorithm="sha256").digest()))
