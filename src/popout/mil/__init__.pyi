from .apr import APR as APR
from .base import Learner as Learner
from .emdd import EMDD as EMDD
from .svm import BagSVM as BagSVM
from .svm import InstSVM as InstSVM
