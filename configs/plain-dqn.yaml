# companion's network alone: no teacher, no dropout, and epsilon-greedy exploration.
base: companion
learner: dqn
teacher: ""
dropout: 0.0
discount: 0.95
epsilon: 0.2
epsilon_dialogues: 1000
