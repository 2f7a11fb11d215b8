"""Whole `analyze` commands on long MQTT sessions with 1,000 exchanges open.

python -m tests.benchmarks.interactions_mqtt [--events N] [--no-million] [--peer 'wine hibou.exe']

The peer is a HIBOU of version 0.8. It has no values, so it runs on the labelled rows only.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from engines.interactions.generation.mqtt import IMPOSSIBLE_EVENT, Detail, mqtt_run, mqtt_source
from tests.benchmarks.interactions_peer import peer_cell
from tests.benchmarks.measuring import measure_cli, print_table

OPEN_AT_ONCE = 1000
EVENTS_PER_EXCHANGE = 4.4
LOGS = {"one log": [("client", "broker")], "two logs": [("client",), ("broker",)]}


def session(detail, events, case):
    """The events, one at a time: a large parent process would inflate the measured memory."""
    exchanges = round(events / EVENTS_PER_EXCHANGE)
    run = mqtt_run(1, exchanges, OPEN_AT_ONCE, mixed=True, with_ids=detail is not Detail.LABELS)
    to_lose = case == "lost packet"
    for number, event in enumerate(run):
        # Each log alone is still fine, so only their combination refutes this one.
        if to_lose and number > 0.9 * events and str(event).startswith("client!pub_qos0"):
            to_lose = False
        else:
            yield event
    if case == "mutant":
        yield IMPOSSIBLE_EVENT


def write_trace(path, detail, events, case, partition):
    with path.open("w", encoding="utf-8") as file:
        for number, group in enumerate(partition):
            file.write(f"{';' if number else '{'}\n[{','.join(group)}]")
            own = (e for e in session(detail, events, case) if e.actions[0].lifeline in group)
            for position, event in enumerate(own):
                file.write(f"{'.' if position else ''}\n{event}")
        file.write("\n}\n")


def row(folder, detail, events, logs, case, peer):
    source = mqtt_source(detail)
    model, trace = folder / source.name, folder / "session.htf"
    model.write_text(source.text, encoding="utf-8")
    write_trace(trace, detail, events, case, LOGS[logs])
    ours = measure_cli("analyze", model, trace)
    found = ours.json
    assert found["verdict"] == ("Pass" if case == "conforming" else "Fail"), found
    rate = round(found["events"] / ours.cpu_seconds)
    figures = [found["events"], found["verdict"], ours.cpu_seconds, rate, round(ours.peak_mb)]
    theirs = "-"
    if peer and detail is Detail.LABELS:
        signature, _, interaction = source.text.partition("seq(")
        theirs = peer_cell(peer, folder, signature, "seq(" + interaction, trace, "prefix")
    return [detail, logs, case, *figures, theirs]


def rows(folder, arguments):
    for logs in LOGS:
        for detail in Detail:
            for case in ["conforming", "mutant", *(["lost packet"] if logs == "two logs" else [])]:
                yield row(folder, detail, arguments.events, logs, case, arguments.peer)
    for detail in () if arguments.no_million else Detail:
        yield row(folder, detail, 10 * arguments.events, "one log", "mutant", None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--no-million", action="store_true", help="skip ten times the events")
    parser.add_argument("--peer", type=shlex.split)
    arguments = parser.parse_args()
    headings = ["model", "logs", "trace", "events", "verdict", "CPU s", "events/s", "MB", "HIBOU"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(headings, rows(Path(folder), arguments))


if __name__ == "__main__":
    main()
