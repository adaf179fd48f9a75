# Nodes that exchange no messages.
base: gnn-plus
steps: 0
