from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

from docstring_parser import parse
from jsonargparse import ArgumentParser, Namespace

from gnnq.catalog.recipes import list_recipes
from gnnq.catalog.settings import RECIPE_CLASSES, Architecture
from gnnq.cli import options, printable
from gnnq.errors import GnnqError

if TYPE_CHECKING:
    from gnnq.training.plan import Plan


def _settings_of(kind: type[Architecture]) -> dict[str, Any]:
    """The type and meaning of each setting that the class adds."""
    types = get_type_hints(kind)
    attributes = parse(kind.__doc__ or "").params
    return {each.arg_name: (types[each.arg_name], each.description) for each in attributes}


GROUPS = {
    parse(kind.__doc__ or "").short_description: _settings_of(kind)
    for learner in RECIPE_CLASSES.values()
    for kind in reversed(learner.__mro__[:-1])
}
RECIPE = {name: each for group in GROUPS.values() for name, each in group.items()}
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
    for title, settings in GROUPS.items():
        options.add_overrides(parser, str(title).partition(". ")[0].rstrip("."), settings)


def run(args: Namespace) -> None:
    from gnnq.training.plan import Plan
    from gnnq.training.run_folder import new_run, resumed_run

    if args.resume:
        given = options.overrides(args, dict.fromkeys([*PLAN, *options.ENVIRONMENT, *RECIPE]))
        code = {name: each for name, each in given.items() if callable(each)}
        for name in given.keys() - {"layer", *code}:
            raise GnnqError(f"A resumed run keeps its settings, so leave out --{name}.")
        with resumed_run(Path(args.resume)) as folder:
            plan = Plan.resumed(folder, args.layer, code, args.dialogues, args.wandb)
            _carry_out(plan, folder, args.accelerator)
        return
    plan = Plan.new(
        config=args.config,
        start=args["from"],
        changes=options.overrides(args, RECIPE),
        conditions=options.overrides(args, options.ENVIRONMENT),
        wandb=args.wandb,
        **options.overrides(args, dict.fromkeys(["domain", "env", "dialogues", "seed"])),
    )
    with new_run(Path(args.out) if args.out else None) as folder:
        _carry_out(plan, folder, args.accelerator)


def _carry_out(plan: "Plan", folder: Path, accelerator: str) -> None:
    """Train, and show the new policy beside the rules in the first domain and environment."""
    domains, environments = plan.check()
    plan.write(folder)  # before the slow imports, so that a kill leaves a run to resume
    from gnnq.cli.display import show_results
    from gnnq.evaluation import evaluate, sample_dialogues
    from gnnq.training.run import train

    policy = train(plan, folder, domains, environments, accelerator)
    task = domains[0], environments[0]
    policy.name = str(folder / "policy")
    rules = (evaluate(each, *task) for each in options.rules_for(task[0]))
    show_results([evaluate(policy, *task), *rules])
    print(printable(f"{sample_dialogues(policy, *task)[0]}\n\nThe policy is in {policy.name}."))
