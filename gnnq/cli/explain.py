from pathlib import Path

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_policy(parser)
    parser.add_argument("--domain", help=f"{options.DOMAIN_HELP}. Usually the policy's own")
    parser.add_argument("--env", type=int, default=3, help="a benchmark environment, 1 to 6")
    parser.add_argument("--seed", type=int, default=0, help="picks the dialogue")
    parser.add_argument("--out", default="explain.html", help="the page to write")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier page")
    options.add_overrides(parser, "changes to the environment", options.ENVIRONMENT)


def run(args: Namespace) -> None:
    from gnnq.evaluation import sample_dialogues
    from gnnq.files import write_output
    from gnnq.policy.base import LearnedPolicy

    policy, named, path = options.load_policy(args), args.domain, Path(args.out)
    if isinstance(policy, LearnedPolicy) and policy.record.slots and policy.record.scores:
        named = named or policy.record.scores[0]["domain"]  # a paper variant from the zoo
    domain = policy.domain_for(named)
    changes = options.overrides(args, options.ENVIRONMENT)
    if domain.is_task:
        changes.setdefault("user", "cooperative")
    (played,) = sample_dialogues(policy, domain, args.env, 1, args.seed, **changes)
    from gnnq.experiments.explain import page

    contents = {path: page(policy, domain, played).encode()}
    write_output(path, contents, args.overwrite, "add --overwrite")
    print(f"Wrote {args.out}.")
