"""What Popout does with an analysis. Each action declares its options once, for every interface."""

from typing import Any

from popout._options import choice, parsed
from popout.actions.base import Action, Data, ResultSize
from popout.actions.carve import Carve
from popout.actions.crop import Crop
from popout.actions.cutout import Cutout
from popout.actions.maps import DrawMap
from popout.actions.mask import Mask
from popout.actions.subjects import ListSubjects
from popout.analysis import AnalysisOptions

__all__ = [
    "ACTIONS",
    "Action",
    "Carve",
    "Crop",
    "Cutout",
    "Data",
    "DrawMap",
    "ListSubjects",
    "Mask",
    "ResultSize",
    "configure",
]

ACTIONS: dict[str, type[Action]] = {
    "map": DrawMap,
    "mask": Mask,
    "cutout": Cutout,
    "crop": Crop,
    "carve": Carve,
    "subjects": ListSubjects,
}


def configure(name: str, /, **options: Any) -> tuple[AnalysisOptions, Action]:
    """Check the options of the action ``name``, and part them into the analysis's and its own."""
    shared = {key: options.pop(key) for key in AnalysisOptions.names() if key in options}
    action = ACTIONS[parsed("action", choice(*ACTIONS), name)](**options)
    analysis_options = AnalysisOptions(**shared)
    action.check_sizes(None, analysis_options.max_pixels)
    return analysis_options, action
