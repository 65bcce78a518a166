"""Scoring methods on a data set: what evaluation presents, and what training ends with."""
