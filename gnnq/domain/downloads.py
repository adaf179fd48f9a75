"""Other people's tables: where they are kept, and how to download them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import platformdirs

from gnnq.errors import GnnqError, first_line

SOURCES = tuple(
    f"https://raw.githubusercontent.com/{copy}/ontology/ontologies/"
    for copy in (
        "zxsted/Pydial/1cf89035b92e57c9626734ee2c99057ff77951c0",
        "haywoodsh/pydial/94e335cf6e43703cfcfd4ff8804fd58d35627d27",
        "lgessler/pydial/4e2bf4abaa79cb4d5479f6be74c5143e86e33459",
    )
)
CHECKSUMS = {
    "CamRestaurants-dbase.db": "52a7508b3d2f5c50104da66a228a18b1a1f9b2a542a59c461e82838ee597a777",
    "CamRestaurants-rules.json": "f38672c5425f5c54e713e476fa53ed560230bfbddd4ca909c03dcd782da76f66",
    "Laptops11-dbase.db": "ffb3dd676b06176d0255c337e3cd0cc70536769bbbac3454a42443e49d2d5f06",
    "Laptops11-rules.json": "ffaf9f508504b4306a731ada7c2047ce21a15393eedc829a1b5661f24dfa716d",
    "SFRestaurants-dbase.db": "a3fcad362801a19c03d06cff9378a7d6f9e2e19046bf775dd8276f341b470b0d",
    "SFRestaurants-rules.json": "ff6faf0ecffcbc5c2fb0baaa8dece19ae60cbcdd039c712b40ed5ad801c0d1b5",
}
MULTIWOZ_SOURCES = (
    "https://raw.githubusercontent.com/budzianowski/multiwoz/"
    "fe0c8e65cfcd8462bd33c86e35f21addc84ca82b/db/",
)
MULTIWOZ_CHECKSUMS = {
    "attraction_db.json": "2aacc620af4025f1eada5ec83057a866f8e8b72b529f71d2f8bf93bcdd8f8751",
    "hotel_db.json": "7f7d0fa564f6735b6a168a3ab72c7ca6f1180c49fa8a285bd9ebf7dac10e5e45",
    "restaurant_db.json": "7864b4e36027af0907d6afe9ed962fecd6c6966cd626b8ae9341708a04ea201a",
    "train_db.json": "4818e735bae20690f6d0d06bb2ae8eec1981c0b680258a970dc01c9073f3fec9",
}


def data_folder() -> Path:
    """Where domains are looked up by name: `$GNNQ_DATA`, else the user's cache."""
    chosen = os.environ.get("GNNQ_DATA")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("gnnq") / "domains"


def multiwoz_table(name: str) -> Path:
    path = data_folder() / "MultiWOZ" / name
    if not path.is_file():
        raise GnnqError(
            f"{path} is missing. Run 'gnnq data fetch', or set GNNQ_DATA to a folder whose "
            "subfolder MultiWOZ has that corpus's four *_db.json files."
        )
    return path


def fetch(checksums: Mapping[str, str], urls: Sequence[str], folder: Path) -> None:
    """Download each file from the first copy that has it unchanged."""
    import pooch

    for name, checksum in checksums.items():
        path = folder / name
        if path.exists() and pooch.file_hash(str(path)) != checksum:
            raise GnnqError(f"{path} is not the original file. Move it away, then fetch again.")
        for url in urls:
            try:
                pooch.retrieve(f"{url.rstrip('/')}/{name}", checksum, fname=name, path=folder)
                break
            except (OSError, ValueError) as error:
                failure = first_line(error)
        else:
            raise GnnqError(
                f"Could not fetch {name}: {failure}. You can also put a copy into {folder}."
            )
