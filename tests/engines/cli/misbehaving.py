"""Stands in for an engine that crashes or hangs on some files."""

import os
import time

from engines.cli.commands import Exit
from engines.cli.marking.rows import Row


def check(task, _limits):
    if task.file == "crashes":
        os._exit(11)
    if task.file == "hangs":
        time.sleep(600)
    return Row(task.file, Exit.HOLDS, "passed", "", result={"assertions": []})
