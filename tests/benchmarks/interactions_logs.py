"""The whole `analyze --mapping` command on long Mosquitto logs, conforming and with a wrong id."""

import argparse
import tempfile
from pathlib import Path
from random import Random

from resources import EXAMPLES
from tests.benchmarks.measuring import measure_cli, print_table

MODEL, MAPPING = (EXAMPLES / "interactions" / f"mosquitto.{end}" for end in ("hxsf", "toml"))
_PUBLISH = "{0} (d0, q{2}, r0, m{1}, 'home/door', ... (2 bytes))"
_EXCHANGES = {
    ("Received PUBLISH from " + _PUBLISH, "Sending PUBACK to {0} (m{1}, rc0)"): 1,
    ("Sending PUBLISH to " + _PUBLISH, "Received PUBACK from {0} (Mid: {1}, RC:0)"): 1,
    (
        "Received PUBLISH from " + _PUBLISH,
        "Sending PUBREC to {0} (m{1}, rc0)",
        "Received PUBREL from {0} (Mid: {1})",
        "Sending PUBCOMP to {0} (m{1})",
    ): 2,
}


def write_log(path, events, wrong_id=False, open_at_once=1000):
    """About `events` lines from 100 clients. A wrong id is on the last line."""
    chance, under_way, started, written = Random(1), [], 0, 0
    with path.open("w", encoding="utf-8") as log:
        while written < events or under_way:
            if written < events and len(under_way) < open_at_once:
                started += 1
                lines, qos = chance.choice(list(_EXCHANGES.items()))
                fields = f"sensor{started % 100}", started // 100 % 65535 + 1, qos
                under_way.append([line.format(*fields) for line in reversed(lines)])
            else:
                at = chance.randrange(len(under_way))
                under_way[at], under_way[-1] = under_way[-1], under_way[at]
            log.write(f"1700000000: {under_way[-1].pop()}\n")
            written += 1
            if not under_way[-1]:
                under_way.pop()
        if wrong_id:
            log.write("1700000000: Sending PUBACK to sensor1 (m0, rc0)\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=int, nargs="*", default=[100_000, 1_000_000])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "broker.log")
        for events in parser.parse_args().events:
            for wrong_id in (False, True):
                write_log(log, events, wrong_id)
                run = measure_cli("analyze", MODEL, log, "--mapping", MAPPING)
                count = run.json["events"]
                speed = count / run.cpu_seconds
                rows.append([count, run.json["verdict"], run.cpu_seconds, speed, run.peak_mb])
    print_table(["log lines", "verdict", "CPU s", "lines/s", "peak MB"], rows)


if __name__ == "__main__":
    main()
