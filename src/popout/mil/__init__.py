"""Multiple-instance learners for any bags, with scikit-learn's conventions.

The learners are imported on first use, so scoring with what they learned needs no scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
