"""Running HIBOU 0.8, given as a command, beside a benchmark."""

import re
import shutil

from tests.benchmarks.measuring import measure

PEER_SECONDS = 20


def peer_cell(command, folder, signature, interaction, trace, kind):
    """Its verdict and CPU seconds, with the faster of its settings for local analysis."""
    (folder / "peer.hsf").write_text(signature, encoding="utf-8")
    (folder / "peer.hif").write_text(interaction, encoding="utf-8")
    shutil.copyfile(trace, folder / "peer.htf")
    results = []
    for local in ("false", "true"):
        options = (
            f"strategy = DFS; analysis_kind = {kind}; local_analysis = {local}; goal = WeakPass"
        )
        (folder / "peer.hcf").write_text(f"@analyze_option{{{options}}}", encoding="utf-8")
        files = [f"peer.{ending}" for ending in ("hsf", "hif", "htf", "hcf")]
        run = measure([*command, "analyze", *files], PEER_SECONDS, folder)
        if verdict := re.search(r"verdict\W+(\w+)", run.out):
            results.append((run.cpu_seconds, verdict[1]))
    if results:
        return "{:.2f} s, {}".format(*min(results))
    return f"over {run.cpu_seconds:.0f} s" if run.wall_seconds >= PEER_SECONDS else "no verdict"
