"""Popout finds what stands out in a photo, and acts on it.

Names are imported on first use, so ``import popout`` itself costs nothing.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
