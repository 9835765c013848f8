"""A client for protocol 1 that reconnects, resumes and runs each call once. See `docs/python-client.md`."""

from bridge.client.client import Client
from bridge.client.commands import GameCommand, Result
from bridge.client.replies import Reply
from bridge.client.view import Choices

__all__ = ["Choices", "Client", "GameCommand", "Reply", "Result"]
