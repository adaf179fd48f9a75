"""The episodic natural actor-critic."""

import numpy as np
import torch
from torch import Tensor

from gnnq.dialogue.layout import Layout
from gnnq.errors import GnnqError
from gnnq.nn import FlatQNetwork
from gnnq.training.baselines.actor import Actor, log_policy
from gnnq.training.baselines.episodes import EpisodeBuffer
from gnnq.training.replay import Episode


class ENAC(Actor):
    r"""eNAC with a flat network and replayed dialogues, one of the benchmark's baselines.

    The natural gradient :math:`w` is the solution of a regression of the dialogues' returns,

    .. math::
        R_e \approx c + w^\top g_e, \qquad g_e = \sum_t \nabla \log \pi(a_t \mid s_t)

    There are far fewer dialogues than weights, so it is solved in the dual:
    :math:`w = \sum_e \alpha_e g_e`, which is the gradient of the loss that Adam is given.
    Exploratory and replayed turns enter :math:`g_e` with truncated importance weights.
    """

    kind = "enac"

    def make_memory(self, layout: Layout) -> EpisodeBuffer:
        if not isinstance(self.network, FlatQNetwork) or self.recipe.layer_norm:
            raise GnnqError("eNAC needs a flat network without layer norm.")
        return EpisodeBuffer(self.recipe.replay_size, self.recipe.batch_size)

    def loss(self, episodes: list[Episode]) -> Tensor:
        columns = (np.concatenate(column) for column in zip(*episodes, strict=True))
        turns = Episode(*(torch.as_tensor(each, device=self.device) for each in columns))  # type: ignore[arg-type]
        lengths = torch.tensor([len(each.actions) for each in episodes], device=self.device)
        member = torch.eye(len(episodes), device=self.device).repeat_interleave(lengths, dim=1)
        taken, products = self._log_chances_and_gradient_products(turns)
        exact = torch.promote_types(taken.dtype, torch.float32)  # half is too coarse to solve in
        member, taken, products = member.to(exact), taken.to(exact), products.to(exact)
        with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
            member = member * (taken.exp() / torch.as_tensor(turns.chances)).clamp(max=1)
            gram = member @ products @ member.T
            gram = gram - gram.mean(0) - gram.mean(1, keepdim=True) + gram.mean()  # frees c
            returns = (
                torch.tensor([e.rewards.sum() for e in episodes]).to(gram)
                * self.recipe.reward_scale
            )
            ridge = self.recipe.damping * gram.diagonal().mean() + 1e-6
            alpha = torch.linalg.solve(
                gram + ridge * torch.eye(len(gram)).to(gram), returns - returns.mean()
            )
        return -alpha @ (member @ taken)

    def _log_chances_and_gradient_products(self, turns: Episode) -> tuple[Tensor, Tensor]:
        """Each turn's log pi, and the inner products of the turns' gradients.

        A linear layer's gradient is its input times its output's gradient, so the products follow
        from those two, without any gradient being formed.
        """
        seen: list[tuple[Tensor, Tensor]] = []
        layers = (each for each in self.network.modules() if isinstance(each, torch.nn.Linear))
        hooks = [
            each.register_forward_hook(lambda _, x, y: seen.append((x[0], y))) for each in layers
        ]
        logits = self.network(torch.as_tensor(turns.observations).to(self.network.some_weight))
        for hook in hooks:
            hook.remove()
        taken = log_policy(logits, torch.as_tensor(turns.masks))[range(len(logits)), turns.actions]
        slopes = torch.autograd.grad(taken.sum(), [y for _, y in seen], retain_graph=True)
        with torch.no_grad():
            pairs = zip(seen, slopes, strict=True)
            return taken, torch.stack([(x @ x.T + 1) * (d @ d.T) for (x, _), d in pairs]).sum(0)
