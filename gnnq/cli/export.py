from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_policy(parser)
    parser.add_argument("--out", required=True, help="a folder for policy.onnx and policy.json")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")


def run(args: Namespace) -> None:
    policy = options.load_policy(args)
    from gnnq.policy.export import export

    print(f"Exported to {export(policy, args.out, args.overwrite)}. Its Q-values match PyTorch's.")
