# The benchmark's flat network under the graph variants' trainer, with as many settings tried.
base: dqn
learning_rate: 0.0005
weight_decay: 0.2
updates_per_dialogue: 0.5
early_updates: 1200
replay_size: 100000
discount: 0.95
averaging: 0.2
final_epsilon: 0.02
epsilon_dialogues: 2000
