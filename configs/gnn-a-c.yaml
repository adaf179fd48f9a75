# GNN-A-C: gnn-m-c with Attention-Comm.
base: gnn-m-c
layer: attention
