"""How much of a subject seam carving takes."""

import numpy as np

import popout


def share_removed(photo: np.ndarray, truth: np.ndarray, **options: object) -> float:
    """The share of ``truth`` that the seams go through."""
    photo = np.minimum(photo[..., :3], 254)  # So that only seams are pure red.
    size = round(0.75 * photo.shape[1]), len(photo)
    seams = popout.carve(photo, size=size, seams=True, **options)[..., 0] == 255
    return float(seams[truth].sum() / max(1, truth.sum()))
