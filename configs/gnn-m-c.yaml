# GNN-M-C: gnn-m with a learned graph.
base: gnn-m
learn_edges: true
