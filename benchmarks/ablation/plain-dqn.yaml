# Plain DQN targets and outputs.
base: gnn-plus
action_gap: 0
dueling: false
