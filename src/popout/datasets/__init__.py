"""Finding photos and their ground truth, and running a function over them."""

from popout.datasets.dataset import Dataset, Location, Sample, listing
from popout.datasets.layouts import KINDS
from popout.datasets.loading import load_dataset, load_datasets
from popout.datasets.mapping import Progress, map_photos
from popout.datasets.truth import consensus, filter_fixations, read_alpha, read_mask

__all__ = [
    "KINDS",
    "Dataset",
    "Location",
    "Progress",
    "Sample",
    "consensus",
    "filter_fixations",
    "listing",
    "load_dataset",
    "load_datasets",
    "map_photos",
    "read_alpha",
    "read_mask",
]
