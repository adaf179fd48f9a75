# Agent-Aware Dropout DQN (Chen et al. 2017), taught by that paper's rules. The sizes, votes,
# threshold and advice are the paper's. The seven methods that it is compared with build on it.
learner: companion
action_set: offers-1
teacher: R1,R2,R3
network: flat
features: paper-1
hidden: [128, 128]
dropout: 0.2
votes: 32
certainty_threshold: 0.7
certainty_window: 100
advice: 0.05
learning_rate: 0.0005
updates_per_dialogue: 1
early_updates: 4000
early_dialogues: 400
discount: 0.99
target_rate: 0.01
averaging: 0.05
epsilon: 0.0
