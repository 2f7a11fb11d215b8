"""A real Mosquitto on a free loopback port, driven by its own clients."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

PATIENCE = 30
_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"])
PROGRAMS = {
    name: shutil.which(name, path=_PATH) for name in ("mosquitto", "mosquitto_pub", "mosquitto_sub")
}


def record_session(folder):
    """The broker's log of a subscriber, and of publications at QoS 0, 1 and 2."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = f"listener {port} 127.0.0.1\nallow_anonymous true\n"
    (folder / "mosquitto.conf").write_text(settings, encoding="utf-8")
    log = folder / "mosquitto.log"

    def client(program, name, *words):
        return [PROGRAMS[program], "-h", "127.0.0.1", "-p", str(port), "-i", name, *words]

    def wait_for(text, times=1):
        deadline = time.monotonic() + PATIENCE
        while log.read_text(encoding="utf-8").count(text) < times:
            assert time.monotonic() < deadline, f"no '{text}' in:\n{log.read_text('utf-8')}"
            time.sleep(0.02)

    broker = [PROGRAMS["mosquitto"], "-v", "-c", "mosquitto.conf"]
    subscriber = client("mosquitto_sub", "display", "-q", "2", "-t", "home/#", "-U", "garden/#")
    with log.open("wb") as output, _running(broker, folder, output):
        wait_for(" running")
        with _running(subscriber, folder, subprocess.DEVNULL):
            wait_for("Sending UNSUBACK to display")
            for name, qos in [("door", "0"), ("heater", "1"), ("alarm", "2")]:
                words = "-q", qos, "-t", f"home/{name}", "-m", "on", "--repeat", "3"
                subprocess.run(client("mosquitto_pub", name, *words), check=True, timeout=PATIENCE)
                wait_for(f"Received DISCONNECT from {name}")
            wait_for("Received PUBACK from display", 3)
            wait_for("Received PUBCOMP from display", 3)
    return log


@contextmanager
def _running(command, folder, output):
    with subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process:
        try:
            yield
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
