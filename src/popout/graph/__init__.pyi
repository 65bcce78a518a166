from .blocks import solve_by_blocks as solve_by_blocks
from .edges import clique as clique
from .edges import distances as distances
from .edges import edge_set as edge_set
from .edges import two_hop as two_hop
from .ranker import Graph as Graph
from .ranker import Ranker as Ranker
