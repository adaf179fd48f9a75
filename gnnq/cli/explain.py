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


def run(args: Namespace) -> None:
    from gnnq.domain import load_domain
    from gnnq.evaluation import sample_dialogues
    from gnnq.files import refuse_to_overwrite, write_files
    from gnnq.policy.base import LearnedPolicy

    if not args.overwrite:
        refuse_to_overwrite(Path(args.out), "add --overwrite")
    policy, own = options.load_policy(args), "demo-restaurants"
    if isinstance(policy, LearnedPolicy) and policy.record.slots:
        own = next(reversed(policy.record.domains), own)
    domain = load_domain(args.domain or own)
    (played,) = sample_dialogues(policy, domain, args.env, 1, args.seed)
    from gnnq.experiments.explain import page

    write_files({Path(args.out): page(policy, domain, played).encode()})
    print(f"Wrote {args.out}.")
