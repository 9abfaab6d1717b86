"""Run the benchmarks named on the command line, or all of them, and print Markdown tables."""

import argparse
from importlib import import_module

from benchmarks.harness import NoPublicData

SUITES = (
    *("reading", "cleaning", "instances", "variables", "monitoring", "comparison"),
    *("entries", "rare_faults", "handover", "scale", "dashboard"),
)
_VERDICTS = {True: "met", False: "**missed**", None: ""}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SUITE[.CASE]", help=", ".join(SUITES))
    for name in parser.parse_args().names or SUITES:
        suite, _, only = name.partition(".")
        print(f"\n### {suite.replace('_', ' ').capitalize()}\n")
        print("| Figure | Measured | Goal | |\n|---|---|---|---|")
        for case in import_module(f"benchmarks.{suite}").CASES:
            if only and case.__name__ != only:
                continue
            try:
                for figure in case():
                    cells = (figure.name, figure.measured, figure.goal, _VERDICTS[figure.met])
                    print("|", " | ".join(cells), "|", flush=True)
            except NoPublicData:
                print(f"| {case.__name__} | skipped: set ISLIB_DATA | | |")


if __name__ == "__main__":
    main()
