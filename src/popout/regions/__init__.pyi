from .band import Band as Band
from .meanshift import mean_shift as mean_shift
from .partition import Regions as Regions
from .superpixels import slic as slic
