"""Rebuilds the four shipped MIL models, with their textons and boundary model."""
