# GNN-A-C: gnn-a with a learned graph.
base: gnn-a
learn_edges: true
