"""The zoo's index and the recipes' settings, as plain data."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """`configs`, `zoo` or `benchmarks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder
