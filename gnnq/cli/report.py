from pathlib import Path

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="*", help="files from gnnq benchmark, shown beside gnnq's own"
    )
    parser.add_argument("--alone", action="store_true", help="leave gnnq's own results out")
    parser.add_argument("--baseline", help="the recipe to compare with. Usually dqn-tuned")
    parser.add_argument("--out", help="a folder for report.md, report.tex and curves.png")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier report")


def run(args: Namespace) -> None:
    from gnnq.experiments.report import learning_curves, tables
    from gnnq.experiments.summary import load_results
    from gnnq.files import write_output

    results = load_results(list(map(Path, args.results or ())), with_ours=not args.alone)
    made = tables(results, args.baseline)
    markdown = "\n".join(table.markdown() for table in made)
    if args.out:
        from gnnq.training.pictures import to_png

        folder = Path(args.out)
        latex = "\n".join(table.latex() for table in made)
        files = {
            "report.md": markdown.encode(),
            "report.tex": latex.encode(),
            "curves.png": to_png(learning_curves(results)),
        }
        contents = {folder / name: content for name, content in files.items()}
        write_output(folder, contents, args.overwrite, "add --overwrite")
    print(printable(markdown))
