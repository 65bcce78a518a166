from .alpha import OUTLINE_AREA as OUTLINE_AREA
from .alpha import Matte as Matte
from .alpha import empty_matte as empty_matte
from .alpha import matte as matte
from .alpha import supplied_matte as supplied_matte
from .foreground import cut_out as cut_out
from .outline import silhouette as silhouette
from .outline import subject_of as subject_of
