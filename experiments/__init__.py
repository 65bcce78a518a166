"""The papers' studies, on any data set. Run ``python -m experiments --help``."""

from workbench.threads import use_one_thread

use_one_thread()
