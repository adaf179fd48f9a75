# GP-Sarsa, with the benchmark's kernel and exploration. It learns from each dialogue once.
learner: gp-sarsa
network: flat
features: paper-1
hidden: []
gp_noise: 5.0
gp_threshold: 0.01
gp_exploration: 3.0
discount: 1.0
reward_scale: 1.0
updates_per_dialogue: 0.25
warmup_dialogues: 1
parallel_dialogues: 4
