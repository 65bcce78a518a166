"""Fitting a MIL detector to photos with masks or boxes."""

from popout.training.job import train_to_file
from popout.training.procedure import Trained, Training, train

__all__ = ["Trained", "Training", "train", "train_to_file"]
