# Advantage actor-critic. Sizes, exploration and replay (about 1,000 dialogues) are the benchmark's.
learner: a2c
network: flat
features: flat-1
hidden: [200, 75]
dueling: true
learning_rate: 0.001
updates_per_dialogue: 0.5
replay_size: 10000
entropy: 0.005
epsilon: 0.5
final_epsilon: 0.0
epsilon_dialogues: 4000
