"""How long `prove` takes to return once it is cancelled, on properties that it cannot decide."""

import time

from engines.core import Budget, Source
from engines.lustre import Engine, ProofOptions, load, prove
from tests.benchmarks.measuring import print_table
from tests.engines.lustre.proving.programs import SQUARES, pigeonhole

CUBES = """node cubes(x, y, z: int) returns (sum: int);
let sum = x * x * x + y * y * y + z * z * z; check sum <> 114; tel"""


def chain(cells):
    names = ", ".join(f"x{at}" for at in range(cells + 1))
    shifts = "".join(
        f"x{at + 1} = 0 -> if go then pre x{at} else pre x{at + 1};\n" for at in range(cells)
    )
    return f"""node chain(go: bool) returns ({names}: int);
        let x0 = 1; {shifts} check x{cells} = 0; tel"""


def delay(model, engine, seconds):
    moment = time.monotonic() + seconds
    prove(model, ProofOptions(engine), Budget(cancelled=lambda: time.monotonic() > moment))
    return max(0.0, time.monotonic() - moment)


def main():
    programs = {
        "one hard query": pigeonhole(14),
        "nonlinear": CUBES,
        "no invariant": SQUARES,
        "5,000 streams": chain(5000),
    }
    engines = [Engine.AUTO, Engine.PDR]
    rows = []
    for name, text in programs.items():
        model = load(Source(name, text))
        worst = [max(delay(model, engine, at) for at in (0.05, 0.4, 2)) for engine in engines]
        rows.append([name, *worst])
    print_table(["program", *(f"{engine}: worst s" for engine in engines)], rows)


if __name__ == "__main__":
    main()
