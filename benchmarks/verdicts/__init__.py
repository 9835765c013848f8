"""Measures a story's verdicts on a real model."""
