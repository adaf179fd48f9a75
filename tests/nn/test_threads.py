import subprocess
import sys

SERVE = """
import threading, torch, gnnq
from concurrent.futures import ThreadPoolExecutor

def serve(_):
    for _ in range(5):
        policy.start().respond("hello()")
        gnnq.evaluate(policy, dialogues=4)

torch.set_num_threads(3)
policy = gnnq.load("gnn-plus.universal")
for _ in range(20):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(serve, range(4)))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
"""


def test_serving_from_threads_leaves_the_hosts_thread_count():
    done = subprocess.run([sys.executable, "-c", SERVE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
