"""Plays a project before its players do. See `docs/playtest.md`."""
