from jsonargparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=["fetch"], help="download into $GNNQ_DATA, or else the cache"
    )
    parser.add_argument("--url", help="another copy of PyDial's folder ontology/ontologies")


def run(args: Namespace) -> None:
    from gnnq.domain.pydial import SOURCES, fetch

    folder = fetch([args.url] if args.url else SOURCES)
    print(f"CamRestaurants, SFRestaurants and Laptops11 are in {folder}.")
