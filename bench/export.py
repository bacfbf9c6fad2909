"""Times one export under each client, against the emulator on loopback, and prints Markdown tables.

Each run is a fresh process, and its files are checked cell by cell.
TM1py takes part if this Python can import it.
"""

import argparse
import dataclasses
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
BENCH = str(HERE.parent / "build/bin/tm1flow_bench")
COMMAND = str(HERE.parent / "build/bin/tm1flow")

LIBRARY, CLI, SLOW_DISK = "tm1flow library", "tm1flow command", "tm1flow library, slow disk"
CPP_CLIENTS = {
    LIBRARY: "coroutines",
    "C++ threads, one session": "threads",
    "C++ threads, a session each": "threads-own-sessions",
}
TM1PY_CLIENTS = {
    "TM1py": "default",
    "TM1py, compact JSON": "use_compact_json",
    "TM1py, iterative JSON": "use_iterative_json",
} if subprocess.run([sys.executable, "-c", "import TM1py"], capture_output=True).returncode == 0 else {}
PLAIN_TM1PY = list(TM1PY_CLIENTS)[:1]

ROWS = "[Entity].Members * [Product].Members * [Account].Members"
GRID = f"SELECT [Measure].Members ON 0, {ROWS} ON 1 FROM [Bench] WHERE ([Period].[$Period])"
WIDE_GRID = ("SELECT [Account].Members * [Measure].Members ON 0, [Entity].Members * [Product].Members ON 1 "
             "FROM [Bench] WHERE ([Period].[$Period])")
ONE_AXIS = f"SELECT {{[Period].[$Period]}} * {ROWS} * [Measure].Members ON 0 FROM [Bench]"
ONE_AXIS_WITH_REPEATS = ONE_AXIS.replace("[Entity].Members", "{[Entity].[Entity 7], [Entity].Members}")


@dataclasses.dataclass
class Model:
    """The cube, whose first dimension gives the slices, and the server."""
    sizes: list[int]
    long_values: bool = False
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
        self.model, self.process, self.scratch, self.repeats = model, process, run.scratch, run.repeats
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

    def command_line(self, client: str, job: dict[str, object]) -> list[str]:
        settings = json.dumps({"job": job, "config": str(self.config)})
        if client in CPP_CLIENTS:
            return [BENCH, CPP_CLIENTS[client], settings]
        if client == SLOW_DISK:
            return [BENCH, "coroutines-slow-disk", settings]
        if client in TM1PY_CLIENTS:
            return [sys.executable, str(HERE / "tm1py_export.py"), TM1PY_CLIENTS[client], settings]
        job_file = self.scratch / "job.json"
        job_file.write_text(json.dumps(job))
        return [COMMAND, "run", str(job_file), "--config", str(self.config)]

    def run_once(self, client: str, mdx: str, workers: int) -> Result:
        output, peak = self.scratch / f"output-{time.monotonic_ns()}", self.scratch / "peak"
        command = self.command_line(client, {
            "job": "export", "param_set_mdx_list": ["{[Period].Members}"], "data_mdx_template": mdx,
            "max_workers": workers, "target_csv_output_dir": str(output)})
        logins, started = self.logins(), time.perf_counter()
        # Through GNU time, since a child of this process would inherit its peak memory.
        with subprocess.Popen(["time", "-f%M", f"-o{peak}", *command], stdout=subprocess.PIPE) as child:
            _, status, usage = os.wait4(child.pid, 0)
            wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
            if status != 0:
                sys.exit(f"{client} failed")
            if client in TM1PY_CLIENTS and child.stdout:
                wall, cpu = map(float, child.stdout.read().split())
        check = {**dataclasses.asdict(self.model), "directory": str(output)}
        subprocess.run([BENCH, "verify", json.dumps(check)], check=True)
        # Emptied rather than deleted: ext4 is slow to create files just after many have been deleted.
        for file in output.iterdir():
            os.truncate(file, 0)
        os.sync()
        return Result(wall, cpu, int(peak.read_text()) / 1024, self.logins() - logins)

    def compare(self, case: str, clients: list[str], mdx: str, workers: int = 8) -> None:
        """Clients take turns, so that a change in the machine's load meets them all."""
        rounds = [[self.run_once(client, mdx, workers) for client in clients] for _ in range(self.repeats)]
        for client, results in zip(clients, zip(*rounds)):
            def median(figure: Callable[[Result], float]) -> float:
                return sorted(map(figure, results))[len(results) // 2]

            cpu = median(lambda one: one.cpu)
            print(f"| {case} | {client} | {median(lambda one: one.wall):.3f} | {cpu:.3f} "
                  f"| {math.prod(self.model.sizes) / cpu / 1e6:.2f} | {median(lambda one: one.peak_mb):.0f} "
                  f"| {results[0].logins} |", flush=True)


@contextmanager
def serving(model: Model, run: Run) -> Iterator[Server]:
    settings = json.dumps({**dataclasses.asdict(model), "certificate": str(run.scratch / "server.pem")})
    pipe = subprocess.PIPE
    with subprocess.Popen([BENCH, "serve", settings], stdin=pipe, stdout=pipe, text=True) as process:
        yield Server(model, process, run)


def cost(run: Run) -> None:
    """Client cost: 4 M cells in 16 slices, 8 in flight, with no server delay"""
    sizes = [16, 20, 25, 50, 10]
    with serving(Model(sizes), run) as server:
        server.compare("grid, 500 x 500", [*CPP_CLIENTS, CLI, *TM1PY_CLIENTS], WIDE_GRID)
        server.compare("the same, 1 in flight", [LIBRARY, *PLAIN_TM1PY], WIDE_GRID, 1)
        server.compare("grid, 10 x 25,000", [LIBRARY, *PLAIN_TM1PY], GRID)
    variations = {"17-digit values": Model(sizes, long_values=True), "TLS": Model(sizes, tls=True),
                  "gzip": Model(sizes, gzip=True)}
    for case, model in variations.items():
        with serving(model, run) as server:
            server.compare(f"500 x 500, {case}", [LIBRARY, *PLAIN_TM1PY], WIDE_GRID)
    with serving(Model([16, 20, 25, 5, 10]), run) as server:
        server.compare("one axis, 0.4 M cells", [LIBRARY, *PLAIN_TM1PY], ONE_AXIS)
    with serving(Model([4, 250_000, 1, 1, 1]), run) as server:
        server.compare("250,000 distinct rows, 1 M cells", [LIBRARY, *PLAIN_TM1PY], GRID)
    with serving(Model([1, 2, 5, 1, 10]), run) as server:
        server.compare("100 cells", [LIBRARY, CLI, *PLAIN_TM1PY], GRID)


def concurrency(run: Run) -> None:
    """Concurrency: 2,048 slices of 1,000 cells. A slow server takes 10 ms a round trip and 20 ms a query"""
    sizes = [2048, 5, 5, 4, 10]
    for case, model in {"fast": Model(sizes), "slow": Model(sizes, round_trip_ms=10, query_ms=20)}.items():
        with serving(model, run) as server:
            for workers in (8, 64, 1024):
                clients = [*CPP_CLIENTS, *PLAIN_TM1PY]
                server.compare(f"{case}, {workers} in flight", clients, WIDE_GRID, workers)


def memory(run: Run) -> None:
    """Memory as the export grows, with 8 workers"""
    cases = {"0.1 M in 8 slices": [8, 10, 25, 5, 10], "5 M in 8 slices": [8, 50, 25, 50, 10],
             "20 M in 8 slices": [8, 50, 100, 50, 10], "20 M in 1 slice": [1, 400, 100, 50, 10]}
    for case, sizes in cases.items():
        with serving(Model(sizes), run) as server:
            server.compare(f"{case}, grid", [CLI, SLOW_DISK] if math.prod(sizes) < 1e7 else [CLI], WIDE_GRID)
            server.compare(f"{case}, tall grid", [CLI], GRID)
            server.compare(f"{case}, one axis", [CLI], ONE_AXIS)
            if sizes[0] == 1:
                server.compare(f"{case}, one axis with repeats", [CLI], ONE_AXIS_WITH_REPEATS)


def main() -> None:
    tables = {table.__name__: table for table in (cost, concurrency, memory)}
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--only", choices=tables, help="one table rather than all")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    if not TM1PY_CLIENTS:
        print("TM1py is left out, since this Python cannot import it.")
    with tempfile.TemporaryDirectory(prefix="tm1flow-bench-") as scratch:
        for name in [arguments.only] if arguments.only else tables:
            print(f"\n### {tables[name].__doc__}\n")
            print("| Case | Client | Wall s | CPU s | M cells per CPU s | Peak MB | Logins |")
            print("|---|---|--:|--:|--:|--:|--:|", flush=True)
            tables[name](Run(Path(scratch), arguments.repeats))


if __name__ == "__main__":
    main()
