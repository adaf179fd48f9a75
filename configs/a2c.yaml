# Advantage actor-critic. Sizes and exploration are the benchmark's.
learner: a2c
network: flat
features: flat-1
hidden: [200, 75]
dueling: true
learning_rate: 0.0005
weight_decay: 0.1
batch_size: 128
discount: 0.95
averaging: 0.1
updates_per_dialogue: 0.5
replay_size: 4000
entropy: 0.02
epsilon: 0.5
final_epsilon: 0.0
epsilon_dialogues: 4000
