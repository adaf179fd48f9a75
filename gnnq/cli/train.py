import dataclasses
import re
from pathlib import Path
from typing import Any

from jsonargparse import ArgumentParser, Namespace

from gnnq.catalog.recipes import Architecture, Recipe, list_recipes
from gnnq.cli import options, printable
from gnnq.errors import GnnqError

_MEANINGS = dict(
    re.findall(r"^ +(\w+): (.+)$", f"{Architecture.__doc__}{Recipe.__doc__}", re.MULTILINE)
)
RECIPE: dict[str, Any] = {
    f.name: (f.type, _MEANINGS.get(f.name, "")) for f in dataclasses.fields(Recipe)
}
PLAN = ("config", "from", "domain", "env", "seed", "out")


def add_arguments(parser: ArgumentParser) -> None:
    recipes = ", ".join(list_recipes())
    parser.add_argument("--config", help=f"a YAML file or a recipe: {recipes}. Usually gnn-plus")
    parser.add_argument("--from", help="fine-tune this policy: a zoo name or a folder")
    parser.add_argument(
        "--domain", nargs="+", help=f"{options.DOMAIN_HELP}. Usually demo-restaurants"
    )
    parser.add_argument(
        "--env", type=int, nargs="+", help="benchmark environments, 1 to 6. Usually 3"
    )
    parser.add_argument("--dialogues", type=int, help="the training budget. Usually 4000")
    parser.add_argument("--seed", type=int, help="fixes the whole run. Usually 0")
    parser.add_argument("--out", help="a new folder for the run. Usually runs/1, runs/2, ...")
    parser.add_argument("--resume", metavar="RUN", help="go on with an interrupted run")
    parser.add_argument(
        "--wandb", action="store_true", help="log to Weights & Biases as well as to CSV"
    )
    parser.add_argument("--accelerator", default="cpu", help="Lightning's: cpu, cuda, ...")
    options.add_overrides(parser, "changes to the environment", options.ENVIRONMENT)
    options.add_overrides(parser, "changes to the recipe", RECIPE)


def run(args: Namespace) -> None:
    from gnnq.training.plan import Plan

    if args.resume:
        for name in options.overrides(args, dict.fromkeys([*PLAN, *options.ENVIRONMENT, *RECIPE])):
            raise GnnqError(f"A resumed run keeps its settings, so leave out --{name}.")
        folder = Path(args.resume)
        plan = Plan.read(folder)
        plan = dataclasses.replace(
            plan, dialogues=args.dialogues or plan.dialogues, wandb=plan.wandb or args.wandb
        )
    else:
        folder = Path(args.out) if args.out else _next_folder()
        plan = Plan.new(
            config=args.config,
            start=args["from"],
            changes=options.overrides(args, RECIPE),
            environment=options.overrides(args, options.ENVIRONMENT),
            wandb=args.wandb,
            **options.overrides(args, dict.fromkeys(["domain", "env", "dialogues", "seed"])),
        )
    domains, environments = plan.check(folder, bool(args.resume))
    with plan.written_to(folder):
        from gnnq.training.run import train

        train(plan, folder, domains, environments, args.accelerator)
    _show_outcome(folder, domains, environments)


def _next_folder() -> Path:
    taken = [int(path.name) for path in Path("runs").glob("*") if path.name.isdecimal()]
    return Path("runs") / str(max(taken, default=0) + 1)


def _show_outcome(folder: Path, domains: list[Any], environments: list[Any]) -> None:
    """The new policy beside the rules, in the first domain and environment."""
    from gnnq.cli.display import show_results
    from gnnq.evaluation import evaluate, sample_dialogues
    from gnnq.policy.loading import import_layer, load, read_record

    path, task = folder / "policy", (domains[0], environments[0])
    policy = load(path, import_layer(read_record(path).architecture.layer))
    show_results([evaluate(each, *task) for each in (policy, "handcrafted", "heuristic")])
    print(printable(f"{sample_dialogues(policy, *task)[0]}\n\nThe policy is in {path}."))
