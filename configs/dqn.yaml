# The benchmark's flat DQN, with its own settings (Casanueva et al. 2017).
network: flat
features: flat-1
hidden: [300, 100]
learning_rate: 0.001
batch_size: 64
updates_per_dialogue: 0.5
replay_size: 6000
discount: 0.99
reward_scale: 0.05
target_rate: 0.02
epsilon: 0.3
final_epsilon: 0.0
epsilon_dialogues: 4000
