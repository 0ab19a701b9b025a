"""usage: compare.py WEIR OPT

Prints the table of docs/performance.md: weir beside MLIR's own parser and Graphviz. OPT is a tool that knows
StableHLO, such as iree-opt. Needs `dot` and `zstd`. Each time is the least of three runs.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WEIR, OPT = sys.argv[1:]
PATIENCE = 30
MODELS = {
    "Small network": "tests/data/models/tiny.stablehlo.mlir.zst",
    "Small decoder": "tests/data/models/decoder_500.generic.mlir.zst",
    "Training step": "benches/data/train_100k.stablehlo.mlir.zst",
}


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True)


def measure(*command):
    """Seconds and peak megabytes of the whole process, or None if it takes too long."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    alarm = threading.Timer(PATIENCE, os.kill, [child.pid, signal.SIGTERM])
    alarm.start()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    alarm.cancel()
    assert status == 0 or seconds >= PATIENCE, command
    return None if status else (seconds, usage.ru_maxrss // 1024)


def best(*command):
    first = measure(*command)
    return first and min(first, measure(*command) or first, measure(*command) or first)


def spelt(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def tenfold(text):
    """The model with the body of @main ten times over, under new names."""
    head, body, tail = re.match(r"(.*?@main[^\n]*\n)(.*?)(    return .*)", text, re.S).groups()
    count = 1 + max(map(int, re.findall(r"%(\d+)", body)))

    def copy(turn):
        rename = lambda name: f"%{int(name[1]) + turn * count}" if name[1].isdigit() else f"{name[0]}.{turn}"
        return re.sub(r"%(?!arg)(\w+)", rename, body)

    return head + body + "".join(map(copy, range(1, 10))) + tail


def row(title, file, with_dot):
    ops = json.loads(output(WEIR, "stats", "--json", file).stdout)["ops"]
    reports = (output(OPT, file, "--mlir-disable-threading", "--mlir-timing", "-o", os.devnull) for _ in range(3))
    parser = min(float(re.findall(r"([\d.]+) \(.*\)  Parser", report.stderr)[0]) for report in reports)
    picture, peak = best(WEIR, "export", file, "--flat", "--aux", "show", "-o", file.with_suffix(".png"))
    dot = "Not tried"
    if with_dot:
        graph = output(OPT, file, "--view-op-graph", "-o", os.devnull).stderr
        # dot refuses a label as long as that of a `return` of thousands of values.
        file.with_suffix(".dot").write_text(re.sub(r'label = ".{16000,}", shape', 'label = "long", shape', graph))
        drawn = best("dot", "-q", "-Tsvg", file.with_suffix(".dot"))
        dot = spelt(drawn[0]) if drawn else f"Stopped at {PATIENCE} s"
    read = best(WEIR, "stats", file)[0]
    print(f"| {title} | {ops:,} | {spelt(read)} | {spelt(parser)} | {spelt(picture)}, {peak} MB | {dot} |", flush=True)


print("| Model | Ops | weir reads | MLIR's parser | weir, file to picture | Graphviz |\n" + "| --- " * 6 + "|")
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "model.mlir")
    for title, path in MODELS.items():
        output("zstd", "-df", ROOT / path, "-o", file)
        row(title, file, with_dot=True)
    file.write_text(tenfold(file.read_text()))
    row("Ten training steps", file, with_dot=False)
