"""Wire protocol 1: the frames as models, and their two encodings."""

PROTOCOL = 1
DEFAULT_CONTACT = "default"
IN_FLIGHT = "~"
"""This suffix marks a checkpoint taken while a command was running. Loading it leaves that command's
outcome unknown.
"""
FINISHED = "+"
"""Comes before each call that a client adds to a checkpoint, as one that it had finished when it saved."""
