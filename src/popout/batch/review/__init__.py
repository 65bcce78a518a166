"""The review sheet: one HTML file on a whole job, with the least confident photos first."""

from popout.batch.review.sheet import Sheet
from popout.batch.review.thumbnails import Illustrating

__all__ = ["Illustrating", "Sheet"]
