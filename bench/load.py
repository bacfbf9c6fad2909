"""Times imports and cube copies under each client, against the emulator on loopback, in Markdown tables.

Each run has a fresh process and a fresh server, and the cube that it wrote is checked cell by cell.
TM1py and tm1_bedrock_py take part if this Python can import them.
"""

import dataclasses
import mmap
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import measure
from measure import BENCH, CLI, HERE, LIBRARY, WIDE_GRID, Job, Model, Result, Run, Server, serving

TM1PY, TM1PY_PANDAS, TM1PY_JSON = "TM1py, use_blob", "TM1py, use_blob, pandas", "TM1py, JSON in, use_blob out"
BEDROCK, BY_REST, BY_FILE = "tm1_bedrock_py, use_blob", "tm1flow library, REST", "tm1flow library, use_blob"
TM1PY_REST = "TM1py, cellset"
MISSING = [client for module, clients in {"TM1py": [TM1PY, TM1PY_PANDAS, TM1PY_JSON, TM1PY_REST],
                                          "TM1_bedrock_py": [BEDROCK]}.items()
           if not measure.can_import(module) for client in clients]
PEER_WAYS = {TM1PY: "blob", TM1PY_PANDAS: "pandas", TM1PY_JSON: "json", TM1PY_REST: "cellset",
             BEDROCK: "bedrock"}
BY_PERIOD: Job = {"param_set_mdx_list": ["{[Period].Members}"], "max_workers": 8}
TYPICAL = [16, 10, 25, 50, 10]


def export(server: Server, cube: str, output: Path) -> None:
    job: Job = {"job": "export", **BY_PERIOD, "data_mdx_template": WIDE_GRID.replace("Bench", cube),
                "target_csv_output_dir": str(output), "target_csv_file_name": "Bench_$Period.csv"}
    subprocess.run(server.command_for(job), check=True, stdout=subprocess.DEVNULL)


def command_line(server: Server, client: str, job: Job) -> list[str]:
    if client in PEER_WAYS:
        return [sys.executable, str(HERE / "peers_load.py"), PEER_WAYS[client], server.settings(job)]
    if client == CLI:
        return server.command_for(job)
    use_blob = {BY_REST: False, BY_FILE: True}.get(client, "auto")
    return [BENCH, "coroutines", server.settings({**job, "use_blob": use_blob})]


def compare(run: Run, case: str, clients: list[str], model: Model, job: Job) -> None:
    def once(client: str) -> Result:
        with serving(model, run) as server:
            result = server.time(command_line(server, client, {**job, "target_cube_name": "Target"}))
            output = run.scratch / f"output-{time.monotonic_ns()}"
            export(server, "Target", output)
            server.check_and_empty(output)
        return result

    measure.compare(case, [client for client in clients if client not in MISSING], model, run, once)


def compare_import(run: Run, case: str, clients: list[str], model: Model, shuffled: bool = False) -> None:
    files = run.scratch / "files"
    with serving(model, run) as server:
        export(server, "Bench", files)
    for file in files.iterdir() if shuffled else []:
        header, *rows = file.read_text().splitlines(keepends=True)
        random.Random(1).shuffle(rows)
        file.write_text(header + "".join(rows))
    job: Job = {"job": "import", **BY_PERIOD, "source_directory": str(files)}
    compare(run, case, clients, dataclasses.replace(model, filled=False), job)
    shutil.rmtree(files)


def imports(run: Run) -> None:
    """Import: 2 M cells in 16 files, 8 in flight, with no server delay"""
    compare_import(run, "in cube order", [LIBRARY, CLI, TM1PY, TM1PY_PANDAS, BEDROCK], Model(TYPICAL))
    compare_import(run, "shuffled", [LIBRARY, TM1PY], Model(TYPICAL), shuffled=True)
    compare_import(run, "17-digit values", [LIBRARY, TM1PY], Model(TYPICAL, long_values=True))
    compare_import(run, "250,000 elements, 1 M cells", [LIBRARY, TM1PY], Model([4, 250_000, 1, 1, 1]))
    compare_import(run, "no files, 0.1 M cells", [BY_REST, TM1PY_REST], Model([16, 5, 5, 25, 10]))
    compare_import(run, "100 cells", [LIBRARY, CLI, TM1PY], Model([1, 2, 5, 1, 10]))


def copies(run: Run) -> None:
    """Copy: 2 M cells in 16 slices, 8 in flight, with no server delay"""
    job: Job = {"job": "copy", **BY_PERIOD, "data_mdx_template": WIDE_GRID}
    compare(run, "as read", [LIBRARY, CLI, BY_FILE, TM1PY, TM1PY_JSON, BEDROCK], Model(TYPICAL), job)
    # Each product maps to itself, so that the same check holds. No client knows that.
    table = [{"Product": f"Product {i}", "New": f"Product {i}"} for i in range(TYPICAL[2])]
    step = {"method": "map_and_replace", "mapping_df": table, "mapping_dimensions": {"Product": "New"},
            "include_mapped_in_join": True}
    mapped: Job = {**job, "mapping_steps": [step]}
    compare(run, "with a look-up", [LIBRARY, TM1PY, BEDROCK], Model(TYPICAL), mapped)
    compare(run, "100 cells", [LIBRARY, CLI, TM1PY], Model([1, 2, 5, 1, 10]), job)


@contextmanager
def backed_memory(size: int) -> Iterator[None]:
    """Some virtual machines hand free blocks of 2 MB back to their host, and using one again costs several
    page faults. That hits only runs which need much memory. Free memory with holes in it stays put."""
    step = 64 * mmap.PAGESIZE
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | mmap.MAP_POPULATE) as memory:
        for start in range(0, size, step):
            memory.madvise(mmap.MADV_DONTNEED, start, step - mmap.PAGESIZE)
        yield


def growth(run: Run) -> None:
    """Time and memory as an import grows"""
    cases = {"2 M in 16 files": TYPICAL, "20 M in 16 files": [16, 100, 25, 50, 10],
             "2 M in 1 file": [1, 160, 25, 50, 10], "20 M in 1 file": [1, 1600, 25, 50, 10]}
    for case, sizes in cases.items():
        compare_import(run, case, [CLI], Model(sizes))
    with backed_memory(8 << 30):
        for case, sizes in cases.items():
            compare_import(run, f"{case}, memory kept", [CLI], Model(sizes))


if __name__ == "__main__":
    measure.print_tables(__doc__, imports, copies, growth)
