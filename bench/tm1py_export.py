"""The benchmark's export through TM1py, on a thread pool.

Prints the wall and CPU seconds of the export alone, so that starting Python and importing count for nothing.
"""

import configparser
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from TM1py import TM1Service


def export(connection: dict[str, Any], job: dict[str, Any], read_options: dict[str, bool]) -> None:
    directory = Path(job["target_csv_output_dir"])
    directory.mkdir()
    with ExitStack() as sessions:
        def connect() -> TM1Service:
            return sessions.enter_context(TM1Service(**connection, connection_pool_size=job["max_workers"]))

        shared, thread = connect(), threading.local()

        def start_thread() -> None:
            # Compact JSON changes a header of the whole service, so threads cannot share one.
            thread.tm1 = connect() if "use_compact_json" in read_options else shared

        def export_slice(period: str) -> None:
            mdx = job["data_mdx_template"].replace("$Period", period)
            text = thread.tm1.cells.execute_mdx_csv(mdx, skip_zeros=False, **read_options)
            (directory / f"Bench_{period}.csv").write_text(text, encoding="utf-8", newline="")

        tuples = shared.elements.execute_set_mdx(
            job["param_set_mdx_list"][0], member_properties=["Name"], parent_properties=None,
            element_properties=None)
        with ThreadPoolExecutor(job["max_workers"], initializer=start_thread) as pool:
            list(pool.map(export_slice, [members[0]["Name"] for members in tuples]))


def main() -> None:
    settings = json.loads(sys.argv[2])
    config = configparser.ConfigParser()
    config.read(settings["config"])
    read_options = {} if sys.argv[1] == "default" else {sys.argv[1]: True}
    wall, cpu = time.perf_counter(), time.process_time()
    export(dict(config["bench"]), settings["job"], read_options)
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main()
