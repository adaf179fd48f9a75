# dropout-dqn-32 with a single vote.
base: dropout-dqn-32
votes: 1
