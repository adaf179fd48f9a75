# No graph: a flat network on the same features, under the same trainer.
base: gnn-plus
network: flat
