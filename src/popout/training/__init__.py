"""Adapting a network method to a user's photos, or fitting a MIL detector to them."""

from popout.training.job import train_to_file
from popout.training.options import Training
from popout.training.procedure import Trained, train

__all__ = ["Trained", "Training", "train", "train_to_file"]
