"""Rebuilds the four shipped MIL models, with their textons and boundary model."""

from workbench.threads import use_one_thread

use_one_thread()
