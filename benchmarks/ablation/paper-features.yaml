# The paper's inputs.
base: gnn-plus
features: paper-1
