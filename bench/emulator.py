"""How many cells a second the unthrottled emulator loads from a file and serves."""

import argparse
import base64
import http.client
import itertools
import json
import math
import random
import statistics
import time

from emulator_process import emulator

SHAPES = {"grid": [10, 20, 50, 40, 5], "long dimension": [4, 250_000, 2]}


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {"Authorization": "Basic " + base64.b64encode(b"admin:apple").decode(),
                        "Content-Type": "application/json"}

    def send(self, method: str, path: str, body: object) -> bytes:
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.connection.request(method, "/api/v1/" + path, payload, self.headers)
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(content.decode())
        return content


def loader(rank: int) -> dict[str, object]:
    """Looks up the measure's type for each record, as TM1py's loader does."""
    names = [f"v{d}" for d in range(rank)]
    return {"DataSource": {"Type": "ASCII", "dataSourceNameForServer": "cells.blb"},
            "Variables": [{"Name": name, "Type": "String", "Position": position}
                          for position, name in enumerate([*names, "vValue"], 1)],
            "DataProcedure": f"If(ElementType('D{rank - 1}', '', {names[-1]}) @= 'N');"
                             f" CellPutN(StringToNumber(vValue), 'Cube', {', '.join(names)}); EndIf;"}


def measure(sizes: list[int], rows: list[str], total: float) -> tuple[float, float]:
    with emulator(["--empty"]) as port:
        tm1 = Client(port)
        for d, size in enumerate(sizes):
            elements = [{"Name": f"Element {e}"} for e in range(size)]
            tm1.send("POST", "Dimensions",
                     {"Name": f"D{d}", "Hierarchies": [{"Name": f"D{d}", "Elements": elements}]})
        binds = [f"Dimensions('D{d}')" for d in range(len(sizes))]
        tm1.send("POST", "Cubes", {"Name": "Cube", "Dimensions@odata.bind": binds})
        tm1.send("POST", "Contents('Blobs')/Contents",
                 {"@odata.type": "ibm.tm1.api.v1.Document", "Name": "cells"})
        content = "".join(rows).encode()
        sets = [f"[D{d}].Members" for d in range(len(sizes))]
        query = {"MDX": f"SELECT {' * '.join(sets[-2:])} ON 0, {' * '.join(sets[:-2])} ON 1 FROM [Cube]"}

        start = time.perf_counter()
        tm1.send("PUT", "Contents('Blobs')/Contents('cells')/Content", content)
        tm1.send("POST", "ExecuteProcessWithReturn", {"Process": loader(len(sizes))})
        loaded = time.perf_counter()
        reply = tm1.send("POST", "ExecuteMDX?$expand=Axes($expand=Tuples($expand=Members($select=Name))),"
                                 "Cells($select=Ordinal,Value)", query)
        served = time.perf_counter()
    if math.fsum(cell["Value"] for cell in json.loads(reply)["Cells"]) != total:
        raise RuntimeError("the cube differs from the file")
    return len(rows) / (loaded - start), len(rows) / (served - loaded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    generator = random.Random(1)
    print("| Cube | Rows | Cells | Loaded, M/s | Served, M/s |\n|---|---|---|---|---|")
    for shape, sizes in SHAPES.items():
        values = [generator.randrange(1, 10**8) / 100 for _ in range(math.prod(sizes))]
        tuples = itertools.product(*([f'"Element {e}"' for e in range(size)] for size in sizes))
        rows = [f'{",".join(names)},"{value}"\r\n' for names, value in zip(tuples, values)]
        for order in ("in order", "shuffled"):
            if order == "shuffled":
                generator.shuffle(rows)
            rates = [measure(sizes, rows, math.fsum(values)) for _ in range(repeats)]
            load, serve = (statistics.median(column) / 1e6 for column in zip(*rates))
            print(f"| {shape} | {order} | {len(rows):,} | {load:.2f} | {serve:.1f} |", flush=True)


if __name__ == "__main__":
    main()
