# gnn-plus on the whole typed graph: transactions, forms and several domains, with the same weights.
base: gnn-plus
features: tasks-1
action_set: tasks-1
updates_per_dialogue: 0.5
early_updates: 1000
replay_size: 50000
