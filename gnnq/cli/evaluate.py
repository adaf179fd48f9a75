import dataclasses
import json

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options, printable


def add_arguments(parser: ArgumentParser) -> None:
    options.add_policy(parser)
    options.add_policy_domain(parser)
    parser.add_argument("--env", type=int, default=3, help="a benchmark environment, 1 to 6")
    parser.add_argument("--dialogues", type=int, default=5000, help="how many to play")
    parser.add_argument("--seed", type=int, default=0, help="picks the dialogues")
    parser.add_argument("--rules", action="store_true", help="score both rule policies beside it")
    parser.add_argument("--show", type=int, default=0, help="print this many of the dialogues")
    parser.add_argument(
        "--json", action="store_true", help="print the result as JSON, and nothing else"
    )
    options.add_overrides(parser, "changes to the environment", options.ENVIRONMENT)


def run(args: Namespace) -> None:
    from gnnq.cli.display import show_results
    from gnnq.evaluation import evaluate, sample_dialogues
    from gnnq.simulator.environments import environment

    env = environment(args.env, **options.overrides(args, options.ENVIRONMENT))
    policy = options.load_policy(args)
    domain = policy.domain_for(args.domain)
    result = evaluate(policy, domain, env, args.dialogues, args.seed)
    if args.json:
        print(json.dumps(dataclasses.asdict(result)))
        return
    rules = options.rules_for(domain) if args.rules else ()
    show_results(
        [result, *(evaluate(each, domain, env, args.dialogues, args.seed) for each in rules)]
    )
    for transcript in sample_dialogues(policy, domain, env, args.show, args.seed):
        print(printable(str(transcript)), end="\n\n")
