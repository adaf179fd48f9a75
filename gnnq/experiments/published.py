"""Table 2 of Chen, Tan, Long and Yu, "Structured Dialogue Policy with Graph Neural Networks".

COLING 2018, CC BY 4.0. Each figure is a mean over 10 seeds.
"""

import csv
from pathlib import Path

TABLE = Path(__file__).with_name("chen-2018-table-2.csv")
SHORT_NAMES = {"CamRestaurants": "CR", "SFRestaurants": "SFR", "Laptops11": "LAP"}


def published(budget: int = 4000) -> dict[tuple[str, str, int], tuple[float, float]]:
    """Success (0 to 1) and reward, by model, domain and environment."""
    names = {short: name for name, short in SHORT_NAMES.items()}
    with TABLE.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if int(row["dialogues"]) == budget]
    return {
        (r["model"], names[r["domain"]], int(r["env"])): (
            float(r["success_percent"]) / 100,
            float(r["reward"]),
        )
        for r in rows
    }
