# GNN-M of Chen et al. (2018): Mean-Comm on the full graph, with the paper's loss and inputs.
# The paper leaves sizes and optimiser open. This one tuned set serves all four variants.
features: paper-1
layer: mean
width: 40
steps: 2
learning_rate: 0.002
weight_decay: 0.05
batch_size: 64
updates_per_dialogue: 0.35
early_updates: 1000
discount: 0.99
target_rate: 0.02
averaging: 0.2
epsilon: 0.3
final_epsilon: 0.02
epsilon_dialogues: 2000
