# Attention-Comm.
base: gnn-plus
layer: attention
