"""One module a study. Its docstring is its title, and ``run(lab)`` does it with a ``Lab``."""
