"""The model card of a zoo policy, made from its record."""

from statistics import fmean
from typing import Any

from gnnq.catalog.policies import PolicyRecord
from gnnq.experiments.published import published


def model_card(
    name: str,
    record: PolicyRecord,
    history: str,
    rules: dict[str, list[dict[str, Any]]],
    restrained: dict[str, list[dict[str, Any]]],
    command: str,
) -> str:
    """On the dialogues of `record.scores`, `rules` has the rule policies' results, and
    `restrained` this policy's own without each of some habits.
    """
    table, first = published(), record.scores[0]
    best = [
        max(r for (_, *task), (_, r) in table.items() if task == [s["domain"], s["env"]])
        for s in record.scores
    ]
    others = [*([each["reward"] for each in results] for results in rules.values()), best]
    rows = [
        f"| {s['domain']} | {s['env']} | {s['success']:.1%} ± {100 * s['success_se']:.1f} "
        f"| {s['strict_success']:.1%} ± {100 * s['strict_success_se']:.1f} "
        f"| {s['reward']:.2f} ± {s['reward_se']:.2f} | {' | '.join(f'{r:.2f}' for r in rewards)} |"
        for s, *rewards in zip(record.scores, *others, strict=True)
    ]
    success, strict, reward = (
        fmean(s[m] for s in record.scores) for m in ("success", "strict_success", "reward")
    )
    means = " | ".join(f"{fmean(rewards):.2f}" for rewards in others)
    fits = "any domain" if record.slots is None else f"the slots {', '.join(record.slots)}"
    lines = [
        f"# {name}",
        "",
        f"The recipe `{record.recipe['name']}`, trained for {record.dialogues:,} dialogues",
        f"across all six environments. {history}",
        f"It runs on {fits}.",
        "",
        f'    policy = gnnq.load("{name}")',
        "",
        "## Scores",
        "",
        f"{first['dialogues']:,} test dialogues per task, seed {first['seed']}, `bye` masked,",
        f"simulator version {first['simulator_version']}, ± one standard error.",
        "The last three columns are rewards. Table 2 is the best model of Chen et al. (2018) after",
        f"4,000 dialogues, against this policy's {record.dialogues:,}, so it is not like for like.",
        "",
        f"| Domain | Env. | Success | Strict success | Reward | {' | '.join(rules)} | Table 2 |",
        "|---" * (6 + len(rules)) + "|",
        *rows,
        f"| Mean | | {success:.1%} | {strict:.1%} | {reward:.2f} | {means} |",
        "",
        "## Simulator quirks",
        "",
        *_quirks(record.scores),
        *_habits(record.scores, restrained),
        "",
        "## Rebuilding",
        "",
        "In a checkout, with the benchmark's domains fetched. `policy.json` has every setting.",
        "",
        f"    {command}",
    ]
    return "\n".join(lines) + "\n"


def _quirks(scores: tuple[dict[str, Any], ...]) -> list[str]:
    """How many dialogues succeed only in ways that a real user would not call a success."""
    lines = [
        "The benchmark counts these as successes. Each is given as a share of all dialogues.",
        "",
    ]
    for text, share in (
        (
            "The user dropped constraints on hearing that there were no more alternatives",
            lambda s: s["success"] - s["strict_success"],
        ),
        (
            "The user ran out of patience or turns, but held a fitting entity",
            lambda s: s["grudging_success"],
        ),
    ):
        worst = max(scores, key=share)
        lines.append(
            f"- {text}: {fmean(map(share, scores)):.1%} on average, and at most {share(worst):.1%} "
            f"({worst['domain']}, Env. {worst['env']})."
        )
    return lines


def _habits(
    scores: tuple[dict[str, Any], ...], restrained: dict[str, list[dict[str, Any]]]
) -> list[str]:
    lines = [
        "",
        "Two habits suit the simulated user. Each was ruled out in turn, without retraining.",
        "",
    ]
    for habit, results in restrained.items():
        losses = [s["reward"] - r["reward"] for s, r in zip(scores, results, strict=True)]
        worst = scores[losses.index(max(losses))]
        lines.append(
            f"- {habit}. That is worth {fmean(losses):.2f} reward on average, and at most "
            f"{max(losses):.2f} ({worst['domain']}, Env. {worst['env']})."
        )
    return lines if restrained else []
