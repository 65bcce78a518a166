from .datasets import Dataset as Dataset
from .datasets import Sample as Sample
from .datasets import load_dataset as load_dataset
from .objects import score as score
from .tally import Tally as Tally
from .truth import consensus as consensus
from .truth import filter_fixations as filter_fixations
from .truth import read_mask as read_mask
