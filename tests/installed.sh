#!/usr/bin/env bash
# Uses an installed gnnq as a new user would, away from any checkout and with a fresh cache.
# Usage: tests/installed.sh VENV
set -euo pipefail
PATH="$(cd "$1" && pwd)/bin:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH GNNQ_DATA
export XDG_CACHE_HOME="$work/cache" WANDB_MODE=offline

printf 'name,colour,size,price\n' > shop.csv
for i in $(seq 30); do echo "hat $i,c$((i % 4))x,s$((i % 3))x,$((i * 7))" >> shop.csv; done

gnnq zoo | grep gnn-plus.universal
gnnq evaluate gnn-plus.universal --dialogues 500 --json |
  python -c 'import json, sys; assert json.load(sys.stdin)["success"] > 0.95'
gnnq train --from gnn-plus.universal --domain shop.csv --dialogues 100 --wandb --out run
gnnq train --resume run --dialogues 120
printf 'c1x please\nbye\n' | gnnq chat run --domain shop.csv | grep Goodbye
gnnq train --config companion --dialogues 10 --early-updates 0 --out taught
gnnq benchmark --recipes dqn --domains shop.csv --envs 1 --seeds 0 --budgets 20
gnnq report scores.csv --out report | grep gnn-plus
gnnq explain run --domain shop.csv --out explain.html
echo "All of it works."
