"""A story written in ink: its lines, its choices, and the talk that it hands to a model."""
