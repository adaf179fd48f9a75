# What replaces a policy's own settings when it is fine-tuned. A few hundred dialogues say far less
# than pretraining did, so the steps are small and the policy is the mean of all weights so far.
learner: dqn
teacher: ""
learning_rate: 0.0001
learning_rate_halflife: 0
weight_decay: 0.0
batch_size: 64
updates_per_dialogue: 0.5
early_updates: 0
warmup_dialogues: 50
parallel_dialogues: 16
replay_size: 100000
target_rate: 0.01
averaging: 1.0
epsilon: 0.05
final_epsilon: 0.05
