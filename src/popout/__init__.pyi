from . import actions as actions
from . import detectors as detectors
from . import errors as errors
from . import evaluation as evaluation
from . import mil as mil
from . import training as training
from ._types import Box as Box
from .analysis import Analysis as Analysis
from .api import analyse as analyse
from .api import saliency as saliency
from .api import save as save
from .detectors import detector as detector
from .detectors import methods as methods
from .detectors import register as register
from .errors import DataError as DataError
from .errors import ImageError as ImageError
from .errors import LimitError as LimitError
from .errors import MissingExtraError as MissingExtraError
from .errors import ModelError as ModelError
from .errors import OptionError as OptionError
from .errors import PopoutError as PopoutError
from .errors import StorageError as StorageError

__version__: str
