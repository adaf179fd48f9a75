# GNN-A: gnn-m with Attention-Comm.
base: gnn-m
layer: attention
