"""The pretrained weights that are too large to ship, and where their makers publish them."""

from __future__ import annotations

import dataclasses

FILE = "model.safetensors"
"""What each repository calls its weights, and what a graph's external data names."""


@dataclasses.dataclass(frozen=True)
class Backbone:
    """One file of weights, pinned by its digest."""

    repository: str
    revision: str
    sha256: str
    size: int
    licence: str

    @property
    def name(self) -> str:
        """The repository's name without its owner's."""
        return self.repository.rpartition("/")[2]

    @property
    def megabytes(self) -> str:
        """Its size, for people."""
        return f"{self.size / 1e6:.0f} MB"


DINOV2_BASE = Backbone(
    "facebook/dinov2-base",
    revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    size=346_345_912,
    licence="Apache-2.0",
)
SAM2_TINY = Backbone(
    "facebook/sam2.1-hiera-tiny",
    revision="de431c4043854a71d8101e17995dfe596bf101a5",
    sha256="48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    size=155_908_064,
    licence="Apache-2.0",
)

BACKBONES = (DINOV2_BASE, SAM2_TINY)
"""Users' adapted models name these by digest, so an entry is never changed or removed."""
