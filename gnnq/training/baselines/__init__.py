"""The benchmark's learners other than DQN."""
