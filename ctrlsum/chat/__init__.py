"""Calling chat models, at an OpenAI-compatible endpoint or on this machine. Importing this loads neither."""

from ctrlsum.chat.calls import ChatError, ChatModel, Endpoint
from ctrlsum.chat.client import Budget, ChatClient, FolderCache

__all__ = ["Budget", "ChatClient", "ChatError", "ChatModel", "Endpoint", "FolderCache"]
