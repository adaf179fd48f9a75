"""Layers and Q-networks, in torch and PyG alone."""

from gnnq.nn.attention_comm import AttentionComm
from gnnq.nn.flat_network import FlatQNetwork
from gnnq.nn.graph_network import GraphQNetwork
from gnnq.nn.learned_edges import LearnedEdges
from gnnq.nn.mean_comm import MeanComm

__all__ = ["AttentionComm", "FlatQNetwork", "GraphQNetwork", "LearnedEdges", "MeanComm"]
