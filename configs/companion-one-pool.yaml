# companion, with the teacher's turns and the student's replayed together.
base: companion
two_pools: false
