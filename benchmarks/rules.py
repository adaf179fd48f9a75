"""Score the rule policies on the 18 tasks, into `results/rules.csv`."""

from pathlib import Path

import gnnq
from gnnq.domain.domain import BENCHMARK

COLUMNS = "policy domain env dialogues seed success strict_success reward reward_se turns"

lines = [COLUMNS.replace(" ", ",")]
for policy in ("handcrafted", "heuristic"):
    for domain in BENCHMARK:
        for env in range(1, 7):
            result = vars(gnnq.evaluate(policy, domain, env, 20_000))
            cells = (result[name] for name in COLUMNS.split())
            lines.append(",".join(f"{c:.4f}" if isinstance(c, float) else str(c) for c in cells))
(Path(__file__).parent / "results/rules.csv").write_text("\n".join(lines) + "\n")
