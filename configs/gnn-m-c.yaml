# GNN-M-C: gnn-m with a learned graph.
# The paper's prior of 0.5 leaves a useless edge at 0.5, where removing it still changes the policy.
# Ours is sparse, and the same for every edge. The KL weight is the paper's 4e-4, divided by 20 ** 2
# as the loss is by our scaled rewards.
base: gnn-m
learn_edges: true
edge_learning_rate: 0.05
edge_prior: 0.01
edge_kl: 1.0e-6
