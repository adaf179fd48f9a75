"""Transfer to unseen domains: `python benchmarks/transfer.py hotels|left-out`."""

import sys
from statistics import fmean

import gnnq
import zoo

SEEDS = range(3)
BUDGETS = [50, 100, 200, 400, 1000]
TEST_DIALOGUES = 5000


def score(policies, domain, envs):
    results = [gnnq.evaluate(p, domain, env, TEST_DIALOGUES) for p in policies for env in envs]
    success, strict, reward = (
        fmean(getattr(r, m) for r in results) for m in ("success", "strict_success", "reward")
    )
    return f"{success:.1%} / {strict:.1%} / {reward:.2f}"


def trained(module, env, dialogues, seed):
    return zoo.train(module, "CamHotels", dialogues, seed, env)


def hotels():
    for env in (1, 3, 6):
        for name in ("handcrafted", "heuristic", "gnn-plus.universal"):
            print(f"Env. {env}, {name}: {score([name], 'CamHotels', [env])}")
        scratch = [trained(gnnq.DQN.from_recipe("gnn-plus"), env, 4000, seed) for seed in SEEDS]
        print(f"Env. {env}, from scratch, 4000: {score(scratch, 'CamHotels', [env])}")
        rewards = []
        for budget in BUDGETS:
            tuned = [
                trained(gnnq.DQN.from_pretrained("gnn-plus.universal"), env, budget, s)
                for s in SEEDS
            ]
            rewards += [
                gnnq.evaluate(each, "CamHotels", env, TEST_DIALOGUES).reward for each in tuned
            ]
            if budget >= 400:
                print(f"Env. {env}, fine-tuned, {budget}: {score(tuned, 'CamHotels', [env])}")
        print(
            f"Env. {env}, lowest reward of any seed at any budget: {min(rewards):.2f}", flush=True
        )


def left_out():
    for domain in zoo.DOMAINS:
        policy = zoo.train_universal([each for each in zoo.DOMAINS if each != domain], 50_000)
        print(
            f"{domain}, never seen, 50000 elsewhere: {score([policy], domain, zoo.ENVS)}",
            flush=True,
        )


if __name__ == "__main__":
    print("success / strict success / reward")
    {"hotels": hotels, "left-out": left_out}[sys.argv[1]]()
