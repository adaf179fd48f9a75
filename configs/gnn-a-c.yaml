# GNN-A-C: gnn-m-c with Attention-Comm.
base: gnn-m-c
layer: attention
edge_cutoff: 0.001
