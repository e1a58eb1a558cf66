"""Print the tables of docs/benchmarks.md. Arguments select parts by name; the default is all.

Each module of this package declares `PARTS`, which maps the name of a part to a function that
yields `Measurement` objects.
"""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks.measurement import TABLE_HEADER


def collect_parts():
    parts = {}
    for module_info in pkgutil.iter_modules(benchmarks.__path__):
        if module_info.name != "__main__":
            module = importlib.import_module(f"benchmarks.{module_info.name}")
            parts |= getattr(module, "PARTS", {})
    return parts


def main(part_names):
    parts = collect_parts()
    if unknown_names := [name for name in part_names if name not in parts]:
        sys.exit(f"Unknown parts {unknown_names}; expected any of: {', '.join(parts)}.")
    for name in part_names or parts:
        print(f"\n## {name}\n\n{TABLE_HEADER}")
        for measurement in parts[name]():
            print(measurement, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
