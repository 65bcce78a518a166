"""Everything that a MIL detector has learned, and its form as plain lists."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit

from popout._types import Floats
from popout.detectors.mil.bags import FEATURES, Cues
from popout.features import boundary, textons
from popout.mil.bags import Bags
from popout.mil.concepts import Bumps, Concept, Plane, Rectangles, Shape

_SHAPES: dict[str, type[Shape]] = {"rectangles": Rectangles, "plane": Plane, "bumps": Bumps}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Models compare, hash, print and pickle by their numbers alone."""

    cues: Cues
    concept: Concept
    calibration: Floats
    """The slope and the intercept that turn a bag's score into the log-odds of its pixels."""

    def saliency(self, bags: Bags) -> Floats:
        """The chance, for each bag, that a pixel of it is salient."""
        scores = bags.best(self.concept.scores(bags.instances))
        return expit(self.calibration[0] * scores + self.calibration[1])

    def to_lists(self) -> dict[str, Any]:
        """What :meth:`from_lists` takes. Every number survives JSON exactly."""
        mean, scale, shape = self.concept
        arrays = {
            **self.cues._asdict(),
            "mean": mean,
            "scale": scale,
            **shape._asdict(),
            "calibration": self.calibration,
        }
        return {"shape": type(shape).__name__.lower()} | {k: a.tolist() for k, a in arrays.items()}

    @classmethod
    def from_lists(cls, lists: Mapping[str, Any]) -> Model:
        """Raises ``KeyError``, ``TypeError`` or ``ValueError`` if they make no model."""
        kind, count = _SHAPES[lists["shape"]], len(FEATURES)
        centres = max(1, len(lists.get("centres", ())))
        shapes = {
            "textons": (textons.COUNT, len(textons.filter_bank())),
            "boundary": (len(boundary.CUES) + 1,),
            "calibration": (2,),
            "heights": (centres,),
            "offset": (),
            **dict.fromkeys(("mean", "scale", "weights"), (count,)),
            **dict.fromkeys(("centres", "sharpness", "tightness"), (centres, count)),
        }

        def array(name: str) -> Floats:
            found = np.array(lists[name], np.float64)
            if found.shape != shapes[name] or not np.isfinite(found).all():
                raise ValueError(f"{name}: expected finite numbers shaped {shapes[name]}")
            if name in ("scale", "sharpness") and found.min() <= 0:
                raise ValueError(f"{name}: expected numbers above 0")
            found.flags.writeable = False
            return found

        concept = Concept(array("mean"), array("scale"), kind(*map(array, kind._fields)))
        return cls(Cues(*map(array, Cues._fields)), concept, array("calibration"))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_json, (json.dumps(self.to_lists()),)

    def __repr__(self) -> str:
        return f"<Model {hashlib.sha256(json.dumps(self.to_lists()).encode()).hexdigest()[:32]}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.to_lists() == other.to_lists()

    def __hash__(self) -> int:
        return hash(repr(self))


def _from_json(text: str) -> Model:
    return Model.from_lists(json.loads(text))
