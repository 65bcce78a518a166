"""Cues per pixel and per region."""
