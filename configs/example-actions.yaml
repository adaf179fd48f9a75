# companion's student, for which the rules lead the first 500 dialogues and give no advice.
base: companion
example_dialogues: 500
advice: 0.0
two_pools: false
