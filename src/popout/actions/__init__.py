"""What Popout does with an analysis. Each action declares its options once, for every interface."""

from popout.actions.base import Action
from popout.actions.carve import Carve
from popout.actions.crop import Crop
from popout.actions.cutout import Cutout
from popout.actions.maps import DrawMap
from popout.actions.mask import Mask
from popout.actions.subjects import ListSubjects

ACTIONS: dict[str, type[Action]] = {
    "map": DrawMap,
    "mask": Mask,
    "cutout": Cutout,
    "crop": Crop,
    "carve": Carve,
    "subjects": ListSubjects,
}

__all__ = ["ACTIONS", "Action", "Carve", "Crop", "Cutout", "DrawMap", "ListSubjects", "Mask"]
