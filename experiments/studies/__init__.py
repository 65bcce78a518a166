"""One module a study. Its docstring is its title, and ``run(study)`` takes a ``StudyRun``."""
