"""A user, a reward, features and a network, as a researcher would bring them."""

import numpy as np
import torch
from torch_geometric.nn import SAGEConv


class Picky:
    """Wants two values of a random row, and says one at a time."""

    def __init__(self, domain, rng):
        row = domain.record(rng.integers(len(domain)))
        slots = rng.permutation([s for s in domain.constraints if row[s] != "not available"])
        self.goal = {str(slot): row[slot] for slot in slots[:2]}
        self.rng, self.is_served = rng, False

    def respond(self, reply):
        wrong = [s for s, value in self.goal.items() if (reply.record or {}).get(s) != value]
        if not wrong:
            self.is_served = True
            return "bye()"
        slot = reply.items[0].slot if reply.kind == "request" else self.rng.choice(wrong)
        return {"act": "inform", "slots": {slot: self.goal.get(slot, "dontcare")}}

    def succeeded(self):
        return self.is_served


def no_confirming(turns):
    return turns.rewards - 5 * (turns.kinds == "confirm")


def with_position(system, lanes):
    x_i, x_s = system.node_features("plus-1", lanes)
    position = np.broadcast_to(-np.arange(x_s.shape[1])[:, None] / 10, (*x_s.shape[:2], 1))
    return x_i, np.concatenate([x_s, position], axis=2)


class Sage(torch.nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.conv, self.head = SAGEConv(in_channels + 2, 48), torch.nn.Linear(48, out_channels)

    def forward(self, batch):
        x = torch.cat([batch.x, torch.nn.functional.one_hot(batch.node_type, 2)], dim=1)
        h = self.conv(x, batch.edge_index).relu()
        return self.head(torch.nn.functional.dropout(h, 0.02, self.training))
