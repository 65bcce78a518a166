"""The actions, frame by frame, over an animation or a clip. Clips need the extra ``video``."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
