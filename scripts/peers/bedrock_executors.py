"""Runs tm1_bedrock_py's export, import and cube copy executors, unmodified, against the emulator."""

import asyncio
import csv
import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

from emulator_process import connection, counts, emulator
from TM1_bedrock_py import bedrock
from TM1py import Cube, TM1Service

DIMENSIONS = ["Version", "Period", "Region", "Product", "Measure"]
MONTHS = "{[Period].[Period].[2024].Children}"
AMOUNTS = "{[Measure].[Measure].[Units], [Measure].[Measure].[Revenue], [Measure].[Measure].[Cost]}"
Cells = dict[tuple[str, ...], float]


def query(cube: str, version: str, periods: str) -> str:
    def leaves(dimension: str) -> str:
        return f"{{TM1FilterByLevel({{TM1SubsetAll([{dimension}].[{dimension}])}}, 0)}}"

    return (f"SELECT NON EMPTY {{[Version].[Version].[{version}]}} * {periods} * {leaves('Region')}"
            f" * {leaves('Product')} * {AMOUNTS} ON 0 FROM [{cube}]")


def read(tm1: Any, cube: str, version: str) -> Cells:
    found = tm1.cells.execute_mdx(query(cube, version, MONTHS), element_unique_names=False, skip_zeros=True)
    return {tuple(names[1:]): cell["Value"] for names, cell in found.items()}


def read_files(directory: Path) -> Cells:
    cells: Cells = {}
    for path in directory.glob("*.csv"):
        with open(path, newline="") as file:
            for row in csv.DictReader(file):
                cells[tuple(row[name] for name in DIMENSIONS[1:])] = float(row["Value"])
    return cells


def run_executors(tm1: Any, use_blob: bool, directory: Path) -> dict[str, Cells]:
    for name in ("Imported", "Copied"):
        tm1.cubes.create(Cube(name, DIMENSIONS))
        # The clear has to remove this.
        tm1.cells.write_value(1, name, ("Forecast", "2024-01", "DE", "Lock 100", "Units"))
    common = {"tm1_service": tm1, "param_set_mdx_list": [MONTHS], "max_workers": 4, "use_blob": use_blob,
              "data_mdx_template": query("Sales", "Actual", "{[Period].[Period].[$Period]}")}
    clear = {"target_clear_set_mdx_list": ["{[Version].[Version].[Forecast]}"]}
    asyncio.run(bedrock.async_executor_tm1(
        **common, data_copy_function=bedrock.load_tm1_cube_to_csv_file, target_cube_name="Sales",
        target_csv_output_dir=str(directory), skip_zeros=True, delimiter=",", decimal="."))
    asyncio.run(bedrock.async_executor_csv_to_tm1(
        **common, **clear, data_copy_function=bedrock.load_csv_data_to_tm1_cube, target_cube_name="Imported",
        source_directory=str(directory), delimiter=",", decimal="."))
    asyncio.run(bedrock.async_executor_tm1(
        **common, **clear, data_copy_function=bedrock.data_copy_intercube, target_cube_name="Copied",
        skip_zeros=True))
    asyncio.run(bedrock.async_executor_tm1(
        **common, **clear, data_copy_function=bedrock.data_copy, skip_zeros=True,
        mapping_steps=[{"method": "replace", "mapping": {"Version": {"Actual": "Forecast"}}}]))
    return {"export": read_files(directory),
            "import": read(tm1, "Imported", "Actual") | read(tm1, "Imported", "Forecast"),
            "copy between cubes": read(tm1, "Copied", "Actual") | read(tm1, "Copied", "Forecast"),
            "copy within a cube": read(tm1, "Sales", "Forecast")}


def main() -> int:
    logging.disable(logging.WARNING)
    failed = False
    for use_blob in (False, True):
        with emulator() as port, tempfile.TemporaryDirectory() as directory:
            with TM1Service(**connection(port)) as tm1:
                expected = read(tm1, "Sales", "Actual")
                results = run_executors(tm1, use_blob, Path(directory))
            left = counts(port)
        for job, cells in results.items():
            agrees = bool(expected) and cells == expected
            failed |= not agrees
            print(f"use_blob={use_blob!s:6}{job:20}{len(cells):6} cells,",
                  "as in the source" if agrees else "DIFFERENT from the source")
        print(f"    {left['processes']} processes run; {left['files']} files and {left['views']} views left")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
