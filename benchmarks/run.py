"""Time sentlib beside its peers on real reviews, and replace those workloads' rows in results.csv.

Each contender runs in a process of its own, pinned to the same number of cores. Linux only.
"""

import argparse
import csv
import os
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contender import PEERS

from sentlib.runs.workers import ENVIRONMENT

HERE = Path(__file__).parent
# Where bfloat16 is emulated, an epoch can take an hour. It is stopped once it has clearly lost to float32.
BFLOAT16_PATIENCE = 1.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(PEERS), help=", ".join(PEERS))
    parser.add_argument("--reviews", type=int, default=3200, help="the reviews in an epoch")
    parser.add_argument("--cores", type=int, default=1, help="the cores for each contender")
    parser.add_argument("--out", type=Path, default=HERE / "results.csv")
    given = parser.parse_args()
    cores, free = sorted(os.sched_getaffinity(0)), queue.Queue[list[int]]()
    for start in range(0, len(cores) - given.cores + 1, given.cores):
        free.put(cores[start : start + given.cores])

    def measure(workload: str, name: str, limit: float = 0) -> float:
        mine = free.get()
        threads = dict.fromkeys(["SENTLIB_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(given.cores))
        command = ["taskset", "-c", ",".join(map(str, mine)), sys.executable, str(HERE / "contender.py")]
        command += [workload, name, str(given.reviews), str(limit)]
        done = subprocess.run(command, env=os.environ | ENVIRONMENT | threads, capture_output=True, text=True)
        free.put(mine)
        if done.returncode:
            raise SystemExit(f"{workload}, {name}:\n{done.stderr[-2000:]}")
        print(f"{workload}, {name}: {done.stdout.split()[-1]} s", flush=True)
        return float(done.stdout.split()[-1])

    jobs = [(workload, name) for workload in given.workloads for name in ("sentlib", *PEERS[workload])]
    with ThreadPoolExecutor(free.qsize()) as threads:
        first = {job: threads.submit(measure, *job) for job in jobs if "bfloat16" not in job[1]}
        limits = {
            job: BFLOAT16_PATIENCE * first[job[0], "PyTorch float32"].result() for job in jobs if job not in first
        }
        seconds = first | {job: threads.submit(measure, *job, limit) for job, limit in limits.items()}
    rows = list(csv.reader(given.out.read_text().splitlines()))[1:] if given.out.exists() else []
    rows = [row for row in rows if row[0] not in given.workloads]
    for workload, name in (job for job in jobs if job[1] != "sentlib"):
        ours, theirs = seconds[workload, "sentlib"].result(), seconds[workload, name].result()
        if theirs == float("inf"):
            name, theirs = f"{name} (stopped unfinished)", limits[workload, name]
        rows.append([workload, f"{ours:.2f}", name, f"{theirs:.2f}"])
        print(f"{workload:<18}{theirs / ours:>6.1f} times as fast as {name}")
    rows.sort(key=lambda row: list(PEERS).index(row[0]))
    with given.out.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([["workload", "seconds", "peer", "peer_seconds"], *rows])


if __name__ == "__main__":
    main()
