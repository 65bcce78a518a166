"""Where a result may go, and writing it whole: :func:`claim` before the work, write after it."""

from popout.delivery.destination import Destination, claim, refuse_clashes
from popout.delivery.logs import open_log
from popout.delivery.records import Origin

__all__ = ["Destination", "Origin", "claim", "open_log", "refuse_clashes"]
