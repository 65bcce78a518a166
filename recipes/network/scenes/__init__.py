"""Made-up studio scenes with exact alpha, for what data sets of snapshots lack."""

from scenes.compose import SIDE, Scene, scene
from scenes.stock import Stock

__all__ = ["SIDE", "Scene", "Stock", "scene"]
