"""The papers' studies, on any data set. Run ``python -m experiments --help``."""
