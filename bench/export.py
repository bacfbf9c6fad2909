"""Times one export under each client, against the emulator on loopback, and prints Markdown tables.

Each run is a fresh process, and its files are checked cell by cell.
TM1py takes part if this Python can import it.
"""

import math
import sys
import time

import measure
from measure import BENCH, CLI, HERE, LIBRARY, WIDE_GRID, Job, Model, Result, Run, Server, serving

SLOW_DISK, BY_FILE = "tm1flow library, slow disk", "tm1flow library, use_blob"
CPP_CLIENTS = {
    LIBRARY: "coroutines",
    "C++ threads, one session": "threads",
    "C++ threads, a session each": "threads-own-sessions",
}
TM1PY_CLIENTS = {
    "TM1py": "default",
    "TM1py, compact JSON": "use_compact_json",
    "TM1py, iterative JSON": "use_iterative_json",
    "TM1py, use_blob": "use_blob",
} if measure.can_import("TM1py") else {}
PLAIN_TM1PY = list(TM1PY_CLIENTS)[:1]

ROWS = "[Entity].Members * [Product].Members * [Account].Members"
GRID = f"SELECT [Measure].Members ON 0, {ROWS} ON 1 FROM [Bench] WHERE ([Period].[$Period])"
ONE_AXIS = f"SELECT {{[Period].[$Period]}} * {ROWS} * [Measure].Members ON 0 FROM [Bench]"
ONE_AXIS_WITH_REPEATS = ONE_AXIS.replace("[Entity].Members", "{[Entity].[Entity 7], [Entity].Members}")


def command_line(server: Server, client: str, job: Job) -> list[str]:
    if client in CPP_CLIENTS:
        return [BENCH, CPP_CLIENTS[client], server.settings(job)]
    if client == SLOW_DISK:
        return [BENCH, "coroutines-slow-disk", server.settings(job)]
    if client == BY_FILE:
        return [BENCH, "coroutines", server.settings({**job, "use_blob": True})]
    if client in TM1PY_CLIENTS:
        return [sys.executable, str(HERE / "tm1py_export.py"), TM1PY_CLIENTS[client], server.settings(job)]
    return server.command_for(job)


def compare(run: Run, server: Server, case: str, clients: list[str], mdx: str, workers: int = 8) -> None:
    def once(client: str) -> Result:
        output = run.scratch / f"output-{time.monotonic_ns()}"
        result = server.time(command_line(server, client, {
            "job": "export", "param_set_mdx_list": ["{[Period].Members}"], "data_mdx_template": mdx,
            "max_workers": workers, "target_csv_output_dir": str(output)}))
        server.check_and_empty(output)
        return result

    measure.compare(case, clients, server.model, run, once)


def cost(run: Run) -> None:
    """Client cost: 4 M cells in 16 slices, 8 in flight, with no server delay"""
    sizes = [16, 20, 25, 50, 10]
    with serving(Model(sizes), run) as server:
        compare(run, server, "grid, 500 x 500", [*CPP_CLIENTS, CLI, BY_FILE, *TM1PY_CLIENTS], WIDE_GRID)
        compare(run, server, "the same, 1 in flight", [LIBRARY, *PLAIN_TM1PY], WIDE_GRID, 1)
        compare(run, server, "grid, 10 x 25,000", [LIBRARY, *PLAIN_TM1PY], GRID)
    variations = {"17-digit values": Model(sizes, long_values=True), "TLS": Model(sizes, tls=True),
                  "gzip": Model(sizes, gzip=True)}
    for case, model in variations.items():
        with serving(model, run) as server:
            compare(run, server, f"500 x 500, {case}", [LIBRARY, *PLAIN_TM1PY], WIDE_GRID)
    with serving(Model([16, 20, 25, 5, 10]), run) as server:
        compare(run, server, "one axis, 0.4 M cells", [LIBRARY, *PLAIN_TM1PY], ONE_AXIS)
    with serving(Model([4, 250_000, 1, 1, 1]), run) as server:
        compare(run, server, "250,000 distinct rows, 1 M cells", [LIBRARY, *PLAIN_TM1PY], GRID)
    with serving(Model([1, 2, 5, 1, 10]), run) as server:
        compare(run, server, "100 cells", [LIBRARY, CLI, *PLAIN_TM1PY], GRID)


def concurrency(run: Run) -> None:
    """Concurrency: 2,048 slices of 1,000 cells. A slow server takes 10 ms a round trip and 20 ms a query"""
    sizes = [2048, 5, 5, 4, 10]
    for case, model in {"fast": Model(sizes), "slow": Model(sizes, round_trip_ms=10, query_ms=20)}.items():
        with serving(model, run) as server:
            for workers in (8, 64, 1024):
                clients = [*CPP_CLIENTS, *PLAIN_TM1PY]
                compare(run, server, f"{case}, {workers} in flight", clients, WIDE_GRID, workers)


def memory(run: Run) -> None:
    """Memory as the export grows, with 8 workers"""
    cases = {"0.1 M in 8 slices": [8, 10, 25, 5, 10], "5 M in 8 slices": [8, 50, 25, 50, 10],
             "20 M in 8 slices": [8, 50, 100, 50, 10], "20 M in 1 slice": [1, 400, 100, 50, 10]}
    for case, sizes in cases.items():
        with serving(Model(sizes), run) as server:
            clients = [CLI, SLOW_DISK] if math.prod(sizes) < 1e7 else [CLI]
            compare(run, server, f"{case}, grid", clients, WIDE_GRID)
            compare(run, server, f"{case}, tall grid", [CLI], GRID)
            compare(run, server, f"{case}, one axis", [CLI], ONE_AXIS)
            if sizes[0] == 1:
                compare(run, server, f"{case}, one axis with repeats", [CLI], ONE_AXIS_WITH_REPEATS)


if __name__ == "__main__":
    measure.print_tables(__doc__, cost, concurrency, memory)
