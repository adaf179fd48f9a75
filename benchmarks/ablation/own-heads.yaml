# A head for each slot, as in the paper.
base: gnn-plus
shared_head: false
