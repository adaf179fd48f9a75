"""Train, score and describe zoo policies: `python benchmarks/zoo.py NAME ...`."""

import argparse
import dataclasses

from cards import model_card
from quirks import HABITS, Restrained

import gnnq
from gnnq.catalog import shipped
from gnnq.training.run import bare_trainer, quiet_lightning

DOMAINS = ["CamRestaurants", "SFRestaurants", "Laptops11"]
ENVS = range(1, 7)
TEST_DIALOGUES = 10_000

# In a long run dialogues cost less than updates, so each turn is learned from about twice.
LONG_RUN = {
    "batch_size": 192,
    "updates_per_dialogue": 0.08,
    "early_updates": 0,
    "warmup_dialogues": 200,
    "parallel_dialogues": 128,
    "replay_size": 200_000,
    "learning_rate": 0.003,
    "weight_decay": 0.0,
    "target_rate": 0.04,
    "averaging": 0.1,
    "epsilon": 0.2,
    "final_epsilon": 0.03,
}
# With the paper's one-step targets, a policy that meets masks both on and off is weak without them.
STEADY_TARGETS = {"n_step": 3, "double": True}
# Half of the universal policy's dialogues are in the benchmark's domains, most in the larger two.
WEIGHTS = {"CamRestaurants": 4, "SFRestaurants": 8, "Laptops11": 8}
GENERATED = [f"generated-{number}" for number in range(20)]
SPECIALISING = {"CamRestaurants": 300_000, "SFRestaurants": 700_000, "Laptops11": 700_000}


def long_run(dialogues):
    return LONG_RUN | {
        "learning_rate_halflife": dialogues // 12,
        "epsilon_dialogues": dialogues // 3,
    }


def train(module, domains, dialogues, seed=0, envs=ENVS):
    data = gnnq.DialogueDataModule(domains, envs, dialogues, seed, epochs=1)
    with quiet_lightning():
        bare_trainer(limit_val_batches=0).fit(module, datamodule=data)
    return module.policy


def train_universal(domains, dialogues, seed=0):
    mix = [domain for domain in domains for _ in range(WEIGHTS[domain])] + GENERATED
    changes = {
        "width": 64,
        "replay_size": 20_000,
        "parallel_dialogues": 64,
        "warmup_dialogues": 500,
    }
    module = gnnq.DQN.from_recipe("gnn-plus", **long_run(dialogues) | changes)
    return train(module, mix, dialogues, seed)


def build(name):
    recipe, tag = name.split(".")
    if tag == "universal":
        return train_universal(DOMAINS, 2_500_000)
    if recipe == "gnn-plus":
        gentler = {
            "learning_rate": 0.0008,
            "epsilon": 0.05,
            "warmup_dialogues": 2000,
            "averaging": 0.2,
        }
        settings = long_run(SPECIALISING[tag]) | gentler
        return train(
            gnnq.DQN.from_pretrained("gnn-plus.universal", **settings), tag, SPECIALISING[tag]
        )
    dialogues = 50_000 if tag == "CamRestaurants" else 100_000
    # In a long run useless edges fall without a cutoff, and with one the graph ends up denser.
    module = gnnq.DQN.from_recipe(recipe, **long_run(dialogues), **STEADY_TARGETS, edge_cutoff=0)
    return train(module, tag, dialogues)


def history(name):
    recipe, tag = name.split(".")
    if tag == "universal":
        return f"Half were in the three domains below, and half in {len(GENERATED)} generated ones."
    if recipe == "gnn-plus":
        return (
            f"It began as `gnn-plus.universal`, and the last {SPECIALISING[tag]:,} were in {tag}."
        )
    return f"All were in {tag}, with double Q-learning and 3-step returns."


def scores(policy, domains):
    results = (gnnq.evaluate(policy, d, env, TEST_DIALOGUES) for d in domains for env in ENVS)
    return [dataclasses.asdict(result) for result in results]


def publish(name, policy):
    domains = [domain for domain in DOMAINS if name.endswith((domain, "universal"))]
    policy.name = name
    policy.record = dataclasses.replace(policy.record, scores=tuple(scores(policy, domains)))
    folder = policy.save(shipped("zoo") / name, overwrite=True)
    rules = {rule: scores(rule, domains) for rule in ("handcrafted", "heuristic")}
    habits = HABITS if name.startswith("gnn-plus") else {}
    restrained = {text: scores(Restrained(policy, rule), domains) for text, rule in habits.items()}
    card = model_card(
        name, policy.record, history(name), rules, restrained, f"python benchmarks/zoo.py {name}"
    )
    (folder / "README.md").write_text(card, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="such as gnn-a-c.Laptops11 or gnn-plus.universal")
    parser.add_argument("--rescore", action="store_true", help="keep the weights")
    args = parser.parse_args()
    for name in args.names:
        publish(name, gnnq.load(name) if args.rescore else build(name))
        print(name, flush=True)
