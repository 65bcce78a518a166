"""Graphs as lists of edges, their weights, and the manifold-ranking solver."""

from popout.graph.edges import clique, distances, edge_set, two_hop
from popout.graph.ranker import Graph, Ranker

__all__ = ["Graph", "Ranker", "clique", "distances", "edge_set", "two_hop"]
