"""How the training dialogues went, and the two losses of Chen et al. (2017) that judge it."""

from array import array
from numbers import Real

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from gnnq.dialogue.compiled import Array
from gnnq.errors import GnnqError
from gnnq.evaluation import check_count

WINDOW = 1000
COLUMNS = 3


class Outcomes:
    """Each dialogue's success, reward and number, in the order in which they ended."""

    def __init__(self) -> None:
        self._cells = array("d")

    def __len__(self) -> int:
        return len(self._cells) // COLUMNS

    def append(self, success: bool, reward: float, number: int) -> None:
        self._cells.extend((success, reward, number))

    @property
    def successes(self) -> Array:
        """In the order begun, as the order of ending would put the short dialogues first."""
        success, _, number = np.reshape(self._cells[:], (-1, COLUMNS)).T
        return success[number.argsort(kind="stable")]

    def recent_means(self, count: int) -> dict[str, float]:
        latest = np.reshape(self._cells[-count * COLUMNS :], (-1, COLUMNS))
        return dict(zip(("success", "reward"), latest.mean(0).tolist(), strict=False))

    def state_dict(self) -> Tensor:
        return torch.from_numpy(np.reshape(self._cells[:], (-1, COLUMNS)))

    def load_state_dict(self, saved: Tensor) -> None:
        self._cells = array("d", saved.numpy().tobytes())


def moving_success(successes: ArrayLike, window: int = WINDOW) -> Array:
    """After each dialogue, the mean of the last `window`, or of all so far while they are fewer."""
    check_count("window", window)
    successes = np.asarray(successes)
    is_list = successes.ndim == 1 and successes.dtype.kind in "biuf"
    if not is_list or not np.all((successes >= 0) & (successes <= 1)):
        raise GnnqError("Expected a list with 1 or 0 for each dialogue.")
    totals = successes.cumsum(dtype=float)
    totals[window:] = totals[window:] - totals[:-window]
    return totals / np.arange(1, len(totals) + 1).clip(max=window)


def safety_loss(successes: ArrayLike, acceptable: float, window: int = WINDOW) -> float:
    """The area by which the moving success rate falls below an `acceptable` one, from 0 to 1."""
    return float(_shortfalls(successes, acceptable, window).sum())


def efficiency_loss(successes: ArrayLike, ideal: float, window: int = WINDOW) -> float:
    """The same area below the `ideal` rate, with each dialogue weighted by its number."""
    shortfalls = _shortfalls(successes, ideal, window)
    return float(shortfalls @ np.arange(1, len(shortfalls) + 1))


def _shortfalls(successes: ArrayLike, rate: float, window: int) -> Array:
    if not isinstance(rate, Real) or not 0 <= rate <= 1:
        raise GnnqError(f"A success rate is from 0 to 1, not {rate!r}.")
    return (rate - moving_success(successes, window)).clip(min=0)
