# A learned probability for each edge type.
base: gnn-plus
learn_edges: true
shared_edges: true
edge_learning_rate: 0.05
edge_prior: 0.01
edge_kl: 1.0e-6
