# A2C with plain-dqn's network. It explores by sampling from its policy.
base: plain-dqn
learner: a2c
dueling: true
learning_rate: 0.0003
weight_decay: 0.1
replay_size: 10000
entropy: 0.005
epsilon: 0.0
