from jsonargparse import ArgumentParser, Namespace

from gnnq.errors import GnnqError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=["fetch"], help="download into $GNNQ_DATA, or else the cache"
    )
    text = "fetch only from here: a copy of PyDial's ontology/ontologies, or of MultiWOZ's db"
    parser.add_argument("--url", help=text)


def run(args: Namespace) -> None:
    from gnnq.domain import downloads

    folder, failures = downloads.data_folder(), []
    mirrors = args.url and [args.url, f"{args.url.rstrip('/')}/MultiWOZ"]
    benchmark = downloads.CHECKSUMS, [args.url] if args.url else downloads.SOURCES, folder
    multiwoz = (
        downloads.MULTIWOZ_CHECKSUMS,
        mirrors or downloads.MULTIWOZ_SOURCES,
        folder / "MultiWOZ",
    )
    for name, files in {
        "The benchmark's domains": benchmark,
        "MultiWOZ's tables": multiwoz,
    }.items():
        try:
            downloads.fetch(*files)
            print(f"{name} are in {files[2]}.")
        except GnnqError as error:
            failures.append(error)
            print(f"{name} were not fetched.")
            if files[2] != folder and files[2].is_dir() and not any(files[2].iterdir()):
                files[2].rmdir()
    if len(failures) > bool(args.url):  # a copy need only have one of the two
        raise failures[0]
