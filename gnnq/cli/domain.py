from pathlib import Path
from typing import TYPE_CHECKING

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options, printable

if TYPE_CHECKING:
    from gnnq.domain import Domain
    from gnnq.domain.building import Reading

SCHEMA = ("sheet", "decimal", "kind", "name", "constraints")
ROLES = ("constraint", "name", "tracked", "detail", "parameter")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["check"], help="show each column's role, and why")
    parser.add_argument("path", help=options.DOMAIN_HELP)
    parser.add_argument("--write", metavar="FILE.yaml", help="save the schema, to edit and load")
    parser.add_argument("--sheet", help="the sheet or table, if the file holds several")
    parser.add_argument("--decimal", choices=[".", ","], help="the decimal mark, if it is in doubt")
    parser.add_argument("--kind", help="what an entity is called, such as laptop")
    parser.add_argument("--name", help="the column that names the entity")
    parser.add_argument("--constraints", nargs="+", help="the columns to search by")


def run(args: Namespace) -> None:
    from gnnq.domain.loading import locate, read
    from gnnq.errors import GnnqError
    from gnnq.evaluation import sample_dialogues
    from gnnq.files import write_output
    from gnnq.simulator.environments import Environment

    domain, readings = read(locate(args.path), **options.overrides(args, dict.fromkeys(SCHEMA)))
    for part, reading in zip(domain.parts, readings, strict=True):
        _show(part, reading)
    links = [f"  {target} from {' or '.join(each)}" for target, each in domain.links.items()]
    env = Environment(user="cooperative" if domain.is_task else "standard")
    goals = [f"  {each.goal}" for each in sample_dialogues("heuristic", domain, env, dialogues=3)]
    print(printable("\n".join([*["Links:"] * bool(links), *links, "Sample goals:", *goals])))
    if args.write:
        path = Path(args.write)
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise GnnqError(f"{path} should end in .yaml.")
        if domain.domains:
            raise GnnqError(f"{args.path} has several domains. Write the schema of one at a time.")
        text = readings[0].schema.to_yaml(path.parent)
        write_output(path, {path: text.encode()}, False, "delete it")
        print(f"\nWrote {path}. Edit it, and use it with --domain {path}.")


def _show(part: "Domain", reading: "Reading") -> None:
    from gnnq.cli.display import show_table

    rows = []
    for slot in part.all_slots if len(part) else part.parameters:
        count = slot.size if slot.members else slot.present
        sample = ", ".join(word[:24] for word in slot.words[: min(4, count)]) + ", ..." * (
            count > 4
        )
        role = "required" if slot.name in part.required else ROLES[slot.role]
        rows.append(
            (slot.name, role, slot.type or count, sample, reading.reasons.get(slot.name, ""))
        )
    size = f"{len(part):,} rows, each one {part.kind}" if len(part) else "a form"
    show_table(f"{part.name}: {size}", ("slot", "role", "values", "such as", "why"), rows)
    for each in part.transactions:
        marks = dict.fromkeys(each.optional, " (optional)") | dict.fromkeys(
            each.one_of, " (one of)"
        )
        listed = ", ".join(name + marks.get(name, "") for name in each.parameters)
        print(
            printable(
                f"Transaction {each.name}({listed}){', not read back' * (not each.read_back)}"
            )
        )
    for note in reading.notes:
        print(printable(note))
