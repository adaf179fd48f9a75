# companion without a teacher: 32 passes with dropout vote on each action.
base: companion
teacher: ""
learning_rate: 0.00025
