"""What the benchmarks of jobs share: the server, timing one process, and the tables."""

import argparse
import dataclasses
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
BENCH = str(HERE.parent / "build/bin/tm1flow_bench")
COMMAND = str(HERE.parent / "build/bin/tm1flow")
LIBRARY, CLI = "tm1flow library", "tm1flow command"
WIDE_GRID = ("SELECT [Account].Members * [Measure].Members ON 0, [Entity].Members * [Product].Members ON 1 "
             "FROM [Bench] WHERE ([Period].[$Period])")

Job = dict[str, object]


def can_import(module: str) -> bool:
    found = subprocess.run([sys.executable, "-c", f"import {module}"], capture_output=True).returncode == 0
    if not found:
        print(f"{module} is left out, since this Python cannot import it.")
    return found


@dataclasses.dataclass
class Model:
    """The cube Bench, whose first dimension gives the slices, the empty cube Target, and the server."""
    sizes: list[int]
    long_values: bool = False
    filled: bool = True
    gzip: bool = False
    tls: bool = False
    round_trip_ms: int = 0
    query_ms: int = 0


@dataclasses.dataclass
class Run:
    scratch: Path
    repeats: int


@dataclasses.dataclass
class Result:
    wall: float
    cpu: float
    peak_mb: float
    logins: int


class Server:
    def __init__(self, model: Model, process: "subprocess.Popen[str]", run: Run) -> None:
        self.model, self.process, self.scratch = model, process, run.scratch
        self.config = run.scratch / "config.ini"
        self.config.write_text(
            f"[bench]\nbase_url={self.read_line()}\nuser=admin\npassword=apple\n"
            f"verify={run.scratch / 'server.pem' if model.tls else True}\ncompress_responses={model.gzip}\n")

    def read_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip()

    def logins(self) -> int:
        print(file=self.process.stdin, flush=True)
        return int(self.read_line())

    def settings(self, job: Job) -> str:
        return json.dumps({"job": job, "config": str(self.config)})

    def command_for(self, job: Job) -> list[str]:
        job_file = self.scratch / "job.json"
        job_file.write_text(json.dumps(job))
        return [COMMAND, "run", str(job_file), "--config", str(self.config)]

    def time(self, command: list[str]) -> Result:
        """A Python client prints its own wall and CPU seconds, without those of starting."""
        peak, logins, started = self.scratch / "peak", self.logins(), time.perf_counter()
        # Through GNU time, since a child of this process would inherit its peak memory.
        with subprocess.Popen(["time", "-f%M", f"-o{peak}", *command], stdout=subprocess.PIPE) as child:
            _, status, usage = os.wait4(child.pid, 0)
            wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
            if status != 0:
                sys.exit(f"{command[:3]} failed")
            if command[0] == sys.executable and child.stdout:
                wall, cpu = map(float, child.stdout.read().split()[-2:])
        return Result(wall, cpu, int(peak.read_text()) / 1024, self.logins() - logins)

    def check_and_empty(self, output: Path) -> None:
        """Fails unless the files hold every cell of the model once, with its exact value."""
        check = {**dataclasses.asdict(self.model), "directory": str(output)}
        subprocess.run([BENCH, "verify", json.dumps(check)], check=True)
        # Emptied rather than deleted: ext4 is slow to create files just after many have been deleted.
        for file in output.iterdir():
            os.truncate(file, 0)
        os.sync()


@contextmanager
def serving(model: Model, run: Run) -> Iterator[Server]:
    settings = json.dumps({**dataclasses.asdict(model), "certificate": str(run.scratch / "server.pem")})
    pipe = subprocess.PIPE
    with subprocess.Popen([BENCH, "serve", settings], stdin=pipe, stdout=pipe, text=True) as process:
        yield Server(model, process, run)


def compare(case: str, clients: Sequence[str], model: Model, run: Run, once: Callable[[str], Result]) -> None:
    """Clients take turns, so that a change in the machine's load meets them all."""
    rounds = [[once(client) for client in clients] for _ in range(run.repeats)]
    for client, results in zip(clients, zip(*rounds)):
        def median(figure: Callable[[Result], float]) -> float:
            return sorted(map(figure, results))[len(results) // 2]

        cpu = median(lambda one: one.cpu)
        print(f"| {case} | {client} | {median(lambda one: one.wall):.3f} | {cpu:.3f} "
              f"| {math.prod(model.sizes) / cpu / 1e6:.2f} | {median(lambda one: one.peak_mb):.0f} "
              f"| {results[0].logins} |", flush=True)


def print_tables(description: str, *makers: Callable[[Run], None]) -> None:
    tables = {table.__name__: table for table in makers}
    parser = argparse.ArgumentParser(prog="bench/run", description=description)
    parser.add_argument("--only", choices=tables, help="one table rather than all")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tm1flow-bench-") as scratch:
        for name in [arguments.only] if arguments.only else tables:
            print(f"\n### {tables[name].__doc__}\n")
            print("| Case | Client | Wall s | CPU s | M cells per CPU s | Peak MB | Logins |")
            print("|---|---|--:|--:|--:|--:|--:|", flush=True)
            tables[name](Run(Path(scratch), arguments.repeats))
