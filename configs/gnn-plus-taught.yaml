# gnn-plus as a companion's student, for any domain. It takes no random actions.
base: gnn-plus
learner: companion
teacher: heuristic
dropout: 0.1
epsilon: 0.0
final_epsilon: 0.0
