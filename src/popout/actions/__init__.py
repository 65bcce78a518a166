"""What Popout does with an analysis. Each action declares its options once, for every interface."""

from popout.actions.base import Action
from popout.actions.maps import DrawMap

ACTIONS: dict[str, type[Action]] = {
    "map": DrawMap,
}

__all__ = ["ACTIONS", "Action", "DrawMap"]
