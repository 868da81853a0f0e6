import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))  # for its helpers for projects

from benchmarks import engines, everyday, nkululeko, parts, release
from benchmarks.bench import Bench
from outburst.cli import reuse_freed_memory

ALL = [
    release.whisper_shards,
    release.wave_shards,
    release.new_rate,
    release.shared_cores,
    release.predict,
    release.timeline,
    engines.engines,
    parts.parts,
    everyday.project,
    everyday.corpora,
    everyday.recordings,
    everyday.scale,
    nkululeko.nkululeko,
]
NAMES = {benchmark.__name__: benchmark for benchmark in ALL}

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("--emogator", type=Path, required=True, help="EmoGator, or a part of it")
parser.add_argument("--speech", type=Path, required=True, help="a folder of short utterances")
parser.add_argument("--speakers", type=int, default=45, help="how many of EmoGator's to use")
parser.add_argument("--work", type=Path, default=Path(".outburst/benchmarks"))
parser.add_argument("--only", nargs="+", choices=NAMES, default=list(NAMES))
given = parser.parse_args()
reuse_freed_memory()  # as the command does; here it serves both sides
given.work.mkdir(parents=True, exist_ok=True)
folders = (given.emogator.resolve(), given.speech.resolve())
bench = Bench(*folders, given.speakers, given.work.resolve())
print("| work | Outburst | against | its time | ratio | check |\n|---|---|---|---|---|---|")
for name in given.only:
    for row in NAMES[name](bench):
        print(row, flush=True)
