# wandb sweep configs/tuning/wandb-sweep.yaml, then the wandb agent command that it prints.
project: gnnq
method: bayes
metric: {name: val/reward, goal: maximize}
command: [gnnq, train, --config, gnn-plus, --domain, demo-laptops, --dialogues, "1000", --wandb, "${args}"]
parameters:
  learning_rate: {distribution: log_uniform_values, min: 0.0002, max: 0.004}
  target_rate: {distribution: log_uniform_values, min: 0.003, max: 0.05}
  action_gap: {distribution: uniform, min: 0.0, max: 0.8}
  width: {values: [32, 48, 64]}
