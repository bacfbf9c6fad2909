"""The benchmark's export through TM1py, on a thread pool that shares one session.

Prints the wall and CPU seconds of the export alone, so that starting Python and importing count for nothing.
"""

import configparser
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from TM1py import TM1Service


def export(connection: dict[str, Any], job: dict[str, Any], read_options: dict[str, bool]) -> None:
    directory = Path(job["target_csv_output_dir"])
    directory.mkdir()
    with TM1Service(**connection, connection_pool_size=job["max_workers"]) as tm1:

        def export_slice(period: str) -> None:
            mdx = job["data_mdx_template"].replace("$Period", period)
            text = tm1.cells.execute_mdx_csv(mdx, skip_zeros=False, **read_options)
            (directory / f"Bench_{period}.csv").write_text(text, encoding="utf-8", newline="")

        tuples = tm1.elements.execute_set_mdx(
            job["param_set_mdx_list"][0], member_properties=["Name"], parent_properties=None,
            element_properties=None)
        with ThreadPoolExecutor(job["max_workers"]) as pool:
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
