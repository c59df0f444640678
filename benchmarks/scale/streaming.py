"""Time and peak memory of every analysis on 100,000,000 rows of Parquet, and of rank on 5 GB of CSV.

Needs 20 GB in the temporary folder. To run a part, to keep the Parquet files for the next run, or to see
growth, run it alone: python -m benchmarks.scale.streaming --help
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import infosift
from benchmarks import large
from benchmarks.large import TARGET

ROWS = 100_000_000
CSV_BYTES = 5_000_000_000
MOST_BYTES = 1e9
MOST_GROWTH = 1.2
"""Of the time that a row takes."""

PLAIN = large.table(0, 0).column_names
MIXED = ["float0", "float1", "integer0", "text1", "id", "time", "customer", TARGET]
NUMBERS = ["float0", "integer0", "hours"]


def rank(files: list[str], **options: Any) -> Any:
    return infosift.rank(files, TARGET, columns=MIXED, **options)


def compare(files: list[str], **options: Any) -> Any:
    """The first half of the files with the second."""
    half = len(files) // 2
    return infosift.compare(files[:half], files[half:], columns=MIXED, **options)


def compare_with_saved(files: list[str]) -> Any:
    with TemporaryDirectory() as folder:
        infosift.profile(files[:1], columns=MIXED).save(saved := Path(folder, "reference.json"))
        return infosift.compare(saved, files, columns=MIXED)


def profile(files: list[str]) -> Any:
    with TemporaryDirectory() as folder:
        (found := infosift.profile(files, columns=MIXED)).save(Path(folder, "reference.json"))
    return found


WORK: dict[str, Callable[[Any], Any]] = {
    "rank, 20 columns": lambda files: infosift.rank(files, TARGET, columns=PLAIN),
    "select, 20 columns": lambda files: infosift.select(files, TARGET, columns=PLAIN),
    "rank": rank,
    "rank, given=": lambda files: rank(files, given="float0"),
    "rank, by=": lambda files: rank(files, by="time", every="month"),
    "rank, groups=": lambda files: rank(files, groups="customer"),
    "rank, weights=": lambda files: rank(files, weights="weight"),
    "explain": lambda files: infosift.explain(files, TARGET, columns=MIXED),
    "select": lambda files: infosift.select(files, TARGET, columns=MIXED),
    "pairwise": lambda files: infosift.pairwise(files, columns=MIXED),
    "compare": compare,
    "compare, by=": lambda files: compare(files, by="text0"),
    "compare, saved": compare_with_saved,
    "profile, saving": profile,
    "fit": lambda files: infosift.fit(files, column="hours"),
    "fit, a table": lambda files: infosift.fit(files, columns=NUMBERS),
    "fit, by=": lambda files: infosift.fit(files, column="hours", by="text0"),
    "fit, event=": lambda files: infosift.fit(files, column="hours", event="failed"),
}
_ON_CSV = "rank, 20 columns"


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def analyse(work: str, files: list[str]) -> Usage:
    start, cpu_start = time.perf_counter(), time.process_time()
    WORK[work](files).to_dict()
    return Usage(time.perf_counter() - start, time.process_time() - cpu_start, peak_bytes())


def peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def in_child(work: str, files: list[str]) -> Usage:
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        return child.submit(analyse, work, files).result()


def report(work: str, inputs: dict[int, list[str]], unit: str) -> None:
    """`inputs` holds files by their size, which ascends."""
    paces = []
    for size, files in inputs.items():
        usage = in_child(work, files)
        paces.append(usage.seconds / size)
        growth = paces[-1] / paces[0]
        missed = usage.peak_bytes >= MOST_BYTES or growth > MOST_GROWTH
        print(
            f"{work:<20}{size:>14,} {unit:<13}{usage.seconds:>7.1f} s{usage.cpu_seconds:>7.1f} CPU s"
            f"{usage.peak_bytes / 1e6:>7.0f} MB{f'  {growth:.2f}x the time a row' * (len(paces) > 1)}"
            f"{'  MISSED' * missed}",
            flush=True,
        )


def parquet(folder: Path, works: Sequence[str], sizes: Sequence[int]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    inputs = {rows: large.write_parquet(folder, rows, large.log) for rows in sorted(sizes)}
    for work in works:
        report(work, inputs, "rows")


def csv(folder: Path) -> None:
    report(_ON_CSV, {CSV_BYTES: [large.write_csv(folder / "table.csv", CSV_BYTES)]}, "bytes of CSV")


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="Kernels that are not yet compiled add to time and memory.")
    parser.add_argument("work", nargs="*", help=f"any of: {'; '.join([*WORK, 'csv'])}")
    parser.add_argument("--rows", nargs="+", type=int, default=[ROWS], help="whole millions, at least two")
    parser.add_argument("--folder", type=Path, help="where to keep the Parquet files, and find them again")
    chosen = parser.parse_args(arguments)
    wanted = chosen.work or [*WORK, "csv"]
    if unknown := set(wanted) - {*WORK, "csv"}:
        parser.error(f"no work named {min(unknown)}")
    if works := [work for work in wanted if work in WORK]:
        with TemporaryDirectory() as temporary:
            parquet(chosen.folder or Path(temporary), works, chosen.rows)
    if "csv" in wanted:
        with TemporaryDirectory() as temporary:
            csv(Path(temporary))


if __name__ == "__main__":
    main(sys.argv[1:])
