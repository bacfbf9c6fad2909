"""Has tm1flow import awkward cells by file and by REST, and unmodified TM1py read them back.

Usage: tm1py_reads_back.py [GDP_CSV], with TM1py on PYTHONPATH. GDP_CSV is the World Bank's table, as
datasets/gdp packages it.
"""

import csv
import json
import math
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from emulator_process import COMMAND, connection, emulator
from TM1py import Cube, Dimension, Element, Hierarchy, TM1Service

Cells = dict[tuple[str, ...], float | str]
TEXTS = ['said "no"', "one\r\n\r\ntwo", "Q1–Q2 € 東京 🙂", "N/A", "007", " ~010 ", "C", "=1+1"]
NAMES = ['Pipe 3/4", steel', "007", "7", "1E3", "NA", "Kid's", "R&D?", "Run 09:30"]


def awkward_cells() -> Cells:
    generator = random.Random(1)
    doubles = (struct.unpack("d", generator.randbytes(8))[0] for _ in range(2000))
    numbers = [0.1 + 0.2, 1e-20, -2.5e21, 123456789012345.67, 1234.5, *filter(math.isfinite, doubles)]
    cells: Cells = {(f"Item {i}", "Amount"): number for i, number in enumerate(numbers)}
    return cells | {(name, "Note"): text for name, text in zip(NAMES, TEXTS)}


def check(tm1: Any, folder: Path, cube: str, file: Path, use_blob: bool) -> None:
    with file.open(newline="", encoding="utf-8") as lines:
        header, *rows = csv.reader(lines)
    expected: Cells = {tuple(row[:-1]): row[-1] if row[-2] == "Note" else float(row[-1]) for row in rows}
    for position, name in enumerate(header[:-1]):
        elements = [Element(element, "String" if element == "Note" else "Numeric")
                    for element in dict.fromkeys(key[position] for key in expected)]
        tm1.dimensions.update_or_create(Dimension(name, [Hierarchy(name, name, elements)]))
    tm1.cubes.create(Cube(cube, header[:-1]))

    job = {"job": "import", "target_cube_name": cube, "source_csv_file_path": str(file), "use_blob": use_blob}
    (folder / "job.json").write_text(json.dumps(job))
    subprocess.run([str(COMMAND), "run", "job.json"], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    axis = " * ".join(f"[{name}].Members" for name in header[:-1])
    found = tm1.cells.execute_mdx(f"SELECT NON EMPTY {axis} ON 0 FROM [{cube}]", element_unique_names=False)
    if {tuple(names): cell["Value"] for names, cell in found.items()} != expected:
        sys.exit(f"{cube} differs from {file.name}")
    print(f"  {file.name}, use_blob={use_blob}: all {len(expected):,} cells agree", flush=True)
    tm1.cubes.delete(cube)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "awkward.csv").open("w", newline="", encoding="utf-8") as lines:
            rows = [[*names, value] for names, value in awkward_cells().items()]
            csv.writer(lines).writerows([["Item", "Measure", "Value"], *rows])
        for flags in (["--tm1-version", "11", "--decimal-comma"], ["--tm1-version", "12"]):
            print(*flags)
            with emulator(["--empty", *flags]) as port, TM1Service(**connection(port)) as tm1:
                settings = "".join(f"{key}={value}\n" for key, value in connection(port).items())
                (folder / "config.ini").write_text("[tm1]\n" + settings)
                for file in [folder / "awkward.csv", *(Path(name).resolve() for name in sys.argv[1:])]:
                    for use_blob in (True, False):
                        check(tm1, folder, "Loaded", file, use_blob)


if __name__ == "__main__":
    main()
