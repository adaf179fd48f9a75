"""CPU seconds, scaled to the machine on which PyDial was timed: its yardstick took 0.59 s."""

import os
import subprocess
import sys
import tempfile
import time


def cpu_seconds(function, *arguments, **options):
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def yardstick():
    total = 0
    for i in range(20_000_000):
        total += i


def with_scale(function, *arguments, **options):
    """The result, and a scale from yardsticks just before and after: a machine's pace drifts."""
    before, result = cpu_seconds(yardstick), function(*arguments, **options)
    return result, 2 * 0.59 / (before + cpu_seconds(yardstick))


def seconds(function, *arguments, **options):
    spent, scale = with_scale(cpu_seconds, function, *arguments, **options)
    return spent * scale


def process(*arguments, **variables):
    """A fresh Python's seconds, peak megabytes, output and scale."""
    command, env = [sys.executable, *map(str, arguments)], os.environ | variables
    with tempfile.TemporaryFile("w+") as output:
        options = {"env": env, "stdout": output, "stderr": output, "stdin": subprocess.DEVNULL}
        ended, scale = with_scale(lambda: os.wait4(subprocess.Popen(command, **options).pid, 0))
        _, status, usage = ended
        output.seek(0)
        text = output.read()
    if status:
        raise RuntimeError(text)
    return scale * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024, text, scale


def line(what, figure):
    print(f"{what:<62}{figure}", flush=True)
