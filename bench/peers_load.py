"""The benchmark's import or copy through TM1py or tm1_bedrock_py, on a thread pool.

Prints the wall and CPU seconds of the job alone, so that starting Python and importing count for nothing.
"""

import asyncio
import configparser
import csv
import json
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas
from TM1py import TM1Service

DIMENSIONS = ["Period", "Entity", "Product", "Account", "Measure"]


class Load:
    """As lean as TM1py allows: no checks, no merging, and the cube's dimensions given."""

    def __init__(self, tm1: TM1Service, job: dict[str, Any], way: str) -> None:
        self.tm1, self.job, self.way = tm1, job, way

    def write(self, cells: Iterable[tuple[tuple[str, ...], float]]) -> None:
        self.tm1.cells.write("Target", dict(cells), dimensions=DIMENSIONS, use_blob=self.way != "cellset")

    def import_file(self, file: Path) -> None:
        if self.way == "pandas":
            frame = pandas.read_csv(file, float_precision="round_trip")
            self.tm1.cells.write_dataframe("Target", frame, dimensions=DIMENSIONS, use_blob=True,
                                           sum_numeric_duplicates=False)
            return
        with file.open(newline="") as lines:
            rows = csv.reader(lines)
            next(rows)
            self.write(((p, e, pr, a, m), float(value)) for p, e, pr, a, m, value in rows)

    def copy_slice(self, period: str) -> None:
        mdx = self.job["data_mdx_template"].replace("$Period", period)
        text = self.tm1.cells.execute_mdx_csv(mdx, use_blob=self.way == "blob")
        rows = csv.reader(text.splitlines())
        assert next(rows) == [*DIMENSIONS[1:], "Value"]
        if "mapping_steps" not in self.job:
            return self.write(((period, e, pr, a, m), float(value)) for e, pr, a, m, value in rows)
        new = {row["Product"]: row["New"] for row in self.job["mapping_steps"][0]["mapping_df"]}
        self.write(((period, e, new[pr], a, m), float(value)) for e, pr, a, m, value in rows)

    def run(self) -> None:
        with ThreadPoolExecutor(self.job["max_workers"]) as pool:
            if self.job["job"] == "import":
                list(pool.map(self.import_file, Path(self.job["source_directory"]).iterdir()))
            else:
                list(pool.map(self.copy_slice, self.tm1.elements.get_element_names("Period", "Period")))


def through_bedrock(bedrock: Any, tm1: TM1Service, job: dict[str, Any]) -> None:
    options = {key: job[key] for key in ("param_set_mdx_list", "max_workers", "target_cube_name")}
    options.update(tm1_service=tm1, use_blob=True, logging_level="ERROR")
    if job["job"] == "import":
        # It wants a query even here.
        unused = "SELECT {[Period].[Period].[$Period]} ON 0 FROM [Target]"
        asyncio.run(bedrock.async_executor_csv_to_tm1(
            source_directory=job["source_directory"], data_mdx_template=unused,
            data_copy_function=bedrock.load_csv_data_to_tm1_cube, delimiter=",", decimal=".", **options))
        return
    steps = [{**step, "mapping_df": pandas.DataFrame(step["mapping_df"])}
             for step in job.get("mapping_steps", [])]
    asyncio.run(bedrock.async_executor_tm1(
        data_mdx_template=job["data_mdx_template"], data_copy_function=bedrock.data_copy_intercube,
        mapping_steps=steps or None, skip_zeros=True, **options))


def main() -> None:
    way, settings = sys.argv[1], json.loads(sys.argv[2])
    config = configparser.ConfigParser()
    config.read(settings["config"])
    if way == "bedrock":
        from TM1_bedrock_py import bedrock
    wall, cpu = time.perf_counter(), time.process_time()
    with TM1Service(**config["bench"], connection_pool_size=settings["job"]["max_workers"]) as tm1:
        if way == "bedrock":
            through_bedrock(bedrock, tm1, settings["job"])
        else:
            Load(tm1, settings["job"], way).run()
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main()
