"""The real client, offline, checked by reading back what it wrote."""

import json
import os
import shutil
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import yaml
from wandb.proto.wandb_internal_pb2 import Record

import gnnq

BLOCK = 32_768


def read_run(path):
    """A .wandb file is a LevelDB log: blocks of chunks, which join up into protobuf records."""
    data, at, chunks, records = path.read_bytes(), 7, b"", []
    while at + 7 <= len(data):
        if BLOCK - at % BLOCK < 7:
            at += BLOCK - at % BLOCK
        _, length, kind = struct.unpack_from("<IHB", data, at)
        chunks, at = chunks + data[at + 7 : at + 7 + length], at + 7 + length
        if kind in (1, 4):
            records.append(Record.FromString(chunks))
            chunks = b""
    return lambda kind: [getattr(each, kind) for each in records if each.HasField(kind)]


def as_dict(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def run(line, home, program=("-m", "gnnq"), **variables):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("WANDB")}
    folders = {f"WANDB_{kind}_DIR": str(home / kind) for kind in ("DATA", "CACHE", "CONFIG")}
    # Should anything be sent all the same, it goes to a closed port on loopback.
    safe = {
        "WANDB_BASE_URL": "http://127.0.0.1:9",
        "WANDB_ERROR_REPORTING": "false",
        "NETRC": str(home / "netrc"),
    }
    command, env = [sys.executable, *program, *line.split()], clean | folders | safe | variables
    return subprocess.run(command, cwd=home, env=env, capture_output=True, text=True, timeout=200)


def test_a_run_logs_recipe_curves_samples_edges_and_policy_and_resumes_as_itself(tmp_path):
    done = run(
        "train --config gnn-a-c --dialogues 60 --early-updates 0 --updates-per-dialogue 1 "
        "--wandb --out run",
        tmp_path,
        WANDB_MODE="offline",
        WANDB_RUN_ID="lr=0.1 run",  # as a sweep's agent sets them
        WANDB_PROJECT="theirs",
    )
    assert done.returncode == 0, done.stderr
    (first,) = tmp_path.glob("run/wandb/offline-*/*.wandb")
    records = read_run(first)
    config = {k: v for each in records("config") for k, v in as_dict(each.update).items()}
    assert config["recipe"]["layer"] == "attention"
    assert config["task"]["domain"] == ["demo-restaurants"]
    history = [as_dict(each.item) for each in records("history")]
    curves = {name for row in history for name in row if name.startswith(("train/", "val/"))}
    assert len(curves) == 8
    assert curves <= {each.name for each in records("metric") if each.step_metric == "dialogues"}
    curve = [row["dialogues"] for row in history if "val/reward" in row]
    assert (len(curve), curve[-1]) == (10, 60)
    (table,), (image,) = (
        list(first.parent.glob(f"files/media/{kind}/*")) for kind in ("table", "images")
    )
    assert "user:" in json.loads(table.read_text())["data"][0][1]
    assert image.read_bytes().startswith(b"\x89PNG")

    (artifact,) = [each for each in records("artifact") if each.type == "model"]
    (tmp_path / "download").mkdir()
    for entry in artifact.manifest.contents:
        shutil.copyfile(entry.local_path, tmp_path / "download" / entry.path)
    assert gnnq.load(tmp_path / "download").record == gnnq.load(tmp_path / "run").record

    assert run("train --resume run --dialogues 80", tmp_path, WANDB_MODE="offline").returncode == 0
    (second,) = set(tmp_path.glob("run/wandb/offline-*/*.wandb")) - {first}
    runs = [each("run")[0] for each in (records, read_run(second))]
    assert {(each.run_id, each.project) for each in runs} == {("lr=0.1 run", "theirs")}


def test_without_a_login_there_is_a_message_and_no_prompt(tmp_path):
    done = run("train --wandb --out run", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "wandb login" in done.stderr
    assert not (tmp_path / "run").exists()


class Server(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"data": {"viewer": null}}')


def test_a_login_for_a_host_with_a_port_is_found(tmp_path):
    script = "from gnnq.training.wandb import _logger; print(_logger().name)"
    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        (tmp_path / "netrc").write_text(f"machine {host} login user password {'a' * 40}\n")
        done = run("", tmp_path, ("-c", script), WANDB_BASE_URL=f"http://{host}", no_proxy=host[:9])
        server.shutdown()
    assert done.stdout == "gnnq\n", done.stderr


def test_the_sweep_files_command_runs(cli):
    sweep = yaml.safe_load(
        (gnnq.catalog.shipped("configs") / "tuning/wandb-sweep.yaml").read_text()
    )
    flags = [
        f"--{name}={space.get('max') or space['values'][0]}"
        for name, space in sweep["parameters"].items()
    ]
    words = [word for word in sweep["command"][1:] if word not in ("--wandb", "${args}")]
    assert cli(" ".join([*map(str, words), *flags, "--dialogues 12 --early_updates 0"]))[0] == 0
    assert sweep["metric"]["name"] in next(Path("runs/1").rglob("metrics.csv")).read_text()


def test_a_benchmark_groups_its_runs(tmp_path):
    sweep = "benchmark --recipes dqn --domains demo-restaurants --envs 1 --seeds 0 1 --budgets 9 20"
    done = run(f"{sweep} --workers 1 --wandb mine", tmp_path, WANDB_MODE="offline")
    assert done.returncode == 0, done.stderr
    names = set()
    for records in map(read_run, tmp_path.glob("wandb/offline-*/*.wandb")):
        names.add((records("run")[0].run_group, records("run")[0].display_name))
        history = [as_dict(each.item) for each in records("history")]
        assert [each["dialogues"] for each in history if "test/reward" in each] == [9, 20]
    assert names == {("mine", f"dqn on demo-restaurants, Env. 1, seed {seed}") for seed in (0, 1)}
