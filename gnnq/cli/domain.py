from pathlib import Path

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options, printable

SCHEMA = ("sheet", "decimal", "kind", "name", "constraints")
ROLES = ("constraint", "name", "tracked", "detail")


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
    from gnnq.cli.display import show_table
    from gnnq.domain.building import read_domain
    from gnnq.domain.loading import locate
    from gnnq.errors import GnnqError
    from gnnq.evaluation import sample_dialogues
    from gnnq.files import write_output

    reading = read_domain(locate(args.path), **options.overrides(args, dict.fromkeys(SCHEMA)))
    domain, rows = reading.domain, []
    for slot in domain.slots:
        sample = ", ".join(word[:24] for word in slot.words[: min(4, slot.present)])
        more = ", ..." if slot.present > 4 else ""
        rows.append(
            (
                slot.name,
                ROLES[slot.role],
                slot.present,
                sample + more,
                reading.reasons.get(slot.name, ""),
            )
        )
    title = f"{domain.name}: {len(domain):,} rows, each one {domain.kind}"
    show_table(title, ("slot", "role", "values", "such as", "why"), rows)
    goals = [f"  {each.goal}" for each in sample_dialogues("heuristic", domain, env=1, dialogues=3)]
    print(printable("\n".join([*reading.notes, "Sample goals:", *goals])))
    if args.write:
        path = Path(args.write)
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise GnnqError(f"{path} should end in .yaml.")
        write_output(path, {path: reading.schema.to_yaml(path.parent).encode()}, False, "delete it")
        print(f"\nWrote {path}. Edit it, and use it with --domain {path}.")
