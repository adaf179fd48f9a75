# Episodic natural actor-critic. Sizes and the first epsilon are the benchmark's.
learner: enac
network: flat
features: flat-1
hidden: [130, 50]
learning_rate: 0.002
batch_size: 64
updates_per_dialogue: 0.15
replay_size: 1500
damping: 0.002
averaging: 0.1
epsilon: 0.3
final_epsilon: 0.0
epsilon_dialogues: 4000
