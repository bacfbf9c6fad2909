"""Runs `tm1flow serve` for the length of a `with` block."""

import contextlib
import json
import re
import subprocess
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path

COMMAND = Path(__file__).resolve().parents[2] / "build/bin/tm1flow"


@contextlib.contextmanager
def emulator(flags: Sequence[str] = ()) -> Iterator[int]:
    """Gives the port."""
    command = [str(COMMAND), "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            found = re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())
            if not found:
                raise RuntimeError("the emulator did not start")
            yield int(found[1])
        finally:
            server.terminate()


def counts(port: int) -> dict[str, int]:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/emulator/counts") as reply:
        return dict(json.load(reply))


def connection(port: int) -> dict[str, str]:
    """As TM1py's config.ini has it."""
    return {"address": "127.0.0.1", "port": str(port), "ssl": "False", "user": "admin", "password": "apple"}
