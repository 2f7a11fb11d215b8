"""How fast a track grows and is sliced: python -m tests.benchmarks.csp_track

Each row is measured in a process of its own, so that its peak memory is its own.
"""

import json
import sys
import time

from engines import csp
from engines.core import Source, read_source, with_deep_stack
from tests.benchmarks.measuring import measure, print_table
from tests.locations import CORPUS

SMALL, LARGE = 100_000, 1_000_000
CORPUS_MODELS = ["Loop", "ProdCons", "ReadWrite", "ex6"]
OWN_MODELS = {
    "recursion through hiding": "channel a, b\nMAIN = (a -> b -> MAIN) \\ {a}",
    "recursion through ;": "channel a, b\nMAIN = a -> (MAIN ; b -> SKIP)",
    "recursion through both": "channel a, b\nMAIN = (a -> b -> MAIN ; SKIP) \\ {a}",
    "a counter (no state repeats)": "channel c : Int\nP(n) = c!n -> P(n + 1)\nMAIN = P(0)",
    "ten philosophers": """
        Ids = {0..9}
        channel take, drop : Ids.Ids
        Phil(i, x, y) = take.i.x -> take.i.y -> drop.i.x -> drop.i.y -> Phil(i, x, y)
        Fork(f) = take?i:{f, (f + 9) % 10}!f -> drop.i.f -> Fork(f)
        Seated(i) = if i == 9 then Phil(9, 0, 9) else Phil(i, i, i + 1)
        MAIN = (||| i : Ids @ Seated(i)) [| {| take, drop |} |] (||| f : Ids @ Fork(f))
    """,
}


def timed(work):
    started = time.process_time()
    result = work()
    return result, time.process_time() - started


def grow(specification, nodes):
    run = csp.Run(specification, seed=1)
    run.advance(max_nodes=nodes)
    assert len(run.track) >= nodes, run.summary().sentence
    return run


def measure_here(name):
    if name in OWN_MODELS:
        source = Source(name, OWN_MODELS[name])
    else:
        source = read_source(CORPUS / "csp" / "csp_tracker" / f"{name}.csp")
    specification = csp.load(source)
    small = timed(lambda: grow(specification, SMALL))[1]
    run, large = timed(lambda: grow(specification, LARGE))
    backward = timed(lambda: csp.slice_run(run, run.frontier()))[1]
    forward = timed(lambda: csp.forward_slice(run.track, [0]))[1]
    print(json.dumps([round(LARGE / large), large / small, backward, forward]))


def rows():
    for name in [*(CORPUS_MODELS if CORPUS.is_dir() else []), *OWN_MODELS]:
        result = measure([sys.executable, "-m", "tests.benchmarks.csp_track", name])
        yield [name, *result.json, result.peak_mb]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        with_deep_stack(lambda: measure_here(sys.argv[1]))
    else:
        figures = ["nodes per CPU second", "time for 1,000,000 / 100,000"]
        print_table(["model", *figures, "slice, s", "forward slice, s", "peak MB"], rows())
