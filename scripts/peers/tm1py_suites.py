"""Runs TM1py's own live-server tests, unmodified, against the emulator."""

import argparse
import configparser
import importlib
import re
import shutil
import sys
import tempfile
import unittest
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from emulator_process import connection, emulator


@dataclass(frozen=True)
class Mode:
    version: str
    is_async: bool

    def flags(self) -> list[str]:
        # TM1py allows a wait of 55 s, within which no request would ever be polled for.
        return ["--tm1-version", self.version] + (["--no-honour-wait"] if self.is_async else [])


MODES = {"v11": Mode("11", False), "v12": Mode("12", False), "v11-async": Mode("11", True),
         "v12-async": Mode("12", True)}
MAIN_SUITES = ["CellService", "ProcessService", "FileService"]
# Feeders, tracing, spreading and the debugger, which `evaluate_ti_expression` uses too.
OUT_OF_SCOPE = re.compile(r"_trace_|_feeders|_spread|_proportional_|test_debug_|test_ti_formula$")


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        yield from cases(item) if isinstance(item, unittest.TestSuite) else [item]


def run_suite(name: str, mode_name: str, tests: Path, only: str, verbose: bool) -> bool:
    mode = MODES[mode_name]
    module = importlib.import_module(f"Tests.{name}_test")
    everything = list(cases(unittest.defaultTestLoader.loadTestsFromModule(module)))
    in_scope = [case for case in everything if not OUT_OF_SCOPE.search(case.id())]
    chosen = [case for case in in_scope if re.search(only, case.id())]
    result = unittest.TestResult()
    with emulator(mode.flags()) as port:
        config = configparser.ConfigParser()
        config["tm1srv01"] = connection(port) | {"async_requests_mode": str(mode.is_async)}
        with open(tests / "config.ini", "w") as file:
            config.write(file)
        unittest.TestSuite(chosen).run(result)

    problems = result.failures + result.errors
    failed = {case.id() for case, _ in problems if isinstance(case, unittest.TestCase)}
    passed = max(0, result.testsRun - len(failed) - len(result.skipped))
    print(f"{mode_name:10}{name:18}{passed:4} passed {len(failed):3} failed"
          f" {len(result.skipped):3} skipped by TM1py {len(everything) - len(in_scope):3} out of scope",
          flush=True)
    for case, trace in problems:
        print(f"    {case.id().split('.')[-1]}: {trace if verbose else last_error(trace)}")
    return not problems


def last_error(trace: str) -> str:
    lines = [line for line in trace.splitlines() if re.match(r"[\w.]+(Error|Exception|Timeout)\b", line)]
    return (lines or trace.splitlines())[-1][:300]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of cubewise-code/tm1py")
    parser.add_argument("--mode", choices=MODES, action="append", help="default: all")
    parser.add_argument("--suite", action="append", help=f"default: {', '.join(MAIN_SUITES)}")
    parser.add_argument("--only", default="", metavar="REGEX", help="run only tests with such a name")
    parser.add_argument("--verbose", action="store_true", help="show each failure's traceback")
    arguments = parser.parse_args()
    if not (arguments.checkout / "Tests/CellService_test.py").is_file():
        parser.error(f"{arguments.checkout} has no Tests/CellService_test.py")

    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as scratch:
        # The tests read config.ini from their own folder, and the checkout stays untouched.
        tests = shutil.copytree(arguments.checkout / "Tests", Path(scratch) / "Tests")
        sys.path[:0] = [scratch, str(arguments.checkout)]
        outcomes = [run_suite(suite, mode, tests, arguments.only, arguments.verbose)
                    for mode in arguments.mode or MODES for suite in arguments.suite or MAIN_SUITES]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
