# plain-a2c, which first imitates the rules in 500 dialogues that they lead.
base: plain-a2c
teacher: R1,R2,R3
example_dialogues: 500
