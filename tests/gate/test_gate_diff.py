"""`diff`, on edited copies of the sample run, and on real releases of nsys."""

import json

import pytest

from gate.gate_kit import add_install, copy_sample, installs, sample_lines
from harness import fetch
from profilers.tools import run_without_bad_luck

MIB = 1 << 20
PASS = {"outcome": "pass", "signature": None, "reason": None}
CRASH = {"outcome": "crash", "signature": "tool:crash:SIGSEGV:a", "reason": "it died"}
OTHER = {**CRASH, "signature": "tool:crash:SIGSEGV:b"}
KNOWN = {"verdict": "known",
         "known_issues": [{"source": "k:1", "note": None, "link": None, "intermittent": False}]}
BASELINE = {**KNOWN, "known_issues": [{**KNOWN["known_issues"][0], "source": "baseline"}]}
WRONG = {"outcome": "wrong-result", "signature": "tool:wrong-result:pixels", "reason": "pixels"}
ON_A, ON_B = ({"labels": {"gpu": name}} for name in "ab")
SKIP = {"outcome": "skip", "verdict": "unjudged", "reason": "no GPU"}


def cell(*attempts, version="1", memory=100, wall=1, found=100, expected=50, **more):
    base = sample_lines()[0]
    made = [{**base["attempt_results"][0], **attempt, "peak_memory_bytes": memory * MIB,
             "wall_s": wall} for attempt in attempts or [PASS]]
    failed = [attempt for attempt in made if attempt["outcome"] != "pass"]
    name = "none" if version is None else "tool"
    return {**base, **(failed or made)[0], "id": f"{int(version or 0):012x}",
            "key": "c" * 12 if version is None else "a" * 12, "name": f"app/{name}-{version}",
            "profiler": {**base["profiler"], "name": name, "version": version, "label": version},
            "verdict": "regression" if failed else "ok", "attempt_results": made,
            "attempts": len(made), "failures": len(failed), "known_issues": [],
            "control": {"id": "0" * 12, "attempts": 1, "passes": 1},
            "report": {**base["report"],
                       "counts": [{"event": "frames", "expected": expected, "found": found}]},
            **more}


def new(*attempts, **keys):
    return cell(*attempts, version="2", **keys)


def control(*attempts, **keys):
    return cell(*attempts, version=None, control=None, **keys)


THRICE = [PASS] * 3
CASES = {
    "nothing": ([cell()], [new()], 0, []),
    "broken": ([cell()], [new(CRASH)], 1, ["newly-broken"]),
    "broken, and known": ([cell()], [new(CRASH, **KNOWN)], 0, ["newly-broken"]),
    "broken before": ([cell(CRASH)], [new(CRASH)], 0, []),
    "broken control": ([control(), cell()], [control(CRASH), new(**SKIP)], 1,
                       ["newly-broken", "no-longer-run"]),
    "fixed": ([cell(CRASH)], [new()], 0, ["fixed"]),
    "lucky": ([cell(CRASH, PASS)], [new()], 0, []),
    "not luck": ([cell(CRASH, PASS)], [new(*[PASS] * 5)], 0, ["fixed"]),
    "signature": ([cell(CRASH)], [new(OTHER)], 0, ["changed-signature"]),
    "signature seen before": ([cell(CRASH, OTHER)], [new(OTHER)], 0, []),
    "signature of a known crash": ([cell(CRASH, **KNOWN)], [new(OTHER)], 1, ["changed-signature"]),
    "skipped": ([cell()], [new(**SKIP)], 3, ["no-longer-run"]),
    "gone": ([cell(), new()], [cell()], 0, ["no-longer-run"]),
    "incomplete": ([cell()], [new(outcome="incomplete", verdict="unjudged")], 4, ["no-longer-run"]),
    "skipped before": ([cell(**SKIP)], [new(CRASH)], 3, ["new-failure"]),
    "events": ([cell()], [new(found=60)], 1, ["fewer-events"]),
    "events within noise": ([cell()], [new(found=95)], 0, []),
    "events, with fewer made": ([cell()], [new(found=50, expected=25)], 0, []),
    "events by the clock": ([cell(run_for_s=1)], [new(found=60, run_for_s=1)], 0, []),
    "memory": ([cell()], [new(memory=200)], 1, ["more-memory"]),
    "memory that was not measured": ([{**cell(), "peak_memory_bytes": None, "attempt_results": [
        {**cell()["attempt_results"][0], "peak_memory_bytes": None}]}], [new()], 0, ["more-memory"]),
    "memory within noise": ([cell(memory=1000)], [new(memory=1200)], 0, []),
    "memory of the driver": ([control(), cell()], [control(memory=300), new(memory=300)], 1,
                             ["more-memory"]),
    "time": ([cell(*THRICE)], [new(*THRICE, wall=3)], 1, ["slower"]),
    "time within noise": ([cell(*THRICE)], [new(*THRICE, wall=1.9)], 0, []),
    "time, once": ([cell()], [new(wall=9)], 0, ["slower"]),
    "time of the machine": ([control(), cell(*THRICE)], [control(wall=3), new(*THRICE, wall=3)],
                            0, []),
    "the same install first": ([cell(), new(CRASH)], [cell(CRASH), new(CRASH)], 1, ["newly-broken"]),
    "else the newest": ([cell(CRASH), new()], [cell(CRASH, version="3")], 1, ["newly-broken"]),
    "or the newest before it": ([cell(CRASH), cell(version="3")],
                                [cell(CRASH), new(CRASH), cell(version="3")], 0, []),
    "skipped both times": ([cell(), new(**SKIP)], [cell(), new(**SKIP)], 0, []),
    "a crash after a known failure": (
        [cell(WRONG, **KNOWN)], [new({**WRONG, "later": [CRASH]})], 1, ["changed-signature"]),
    "broken, and the baseline too": ([cell()], [cell(CRASH, **BASELINE)], 1, ["newly-broken"]),
    "signature, with no baseline now": ([cell(CRASH, **BASELINE)], [cell(OTHER)], 0,
                                        ["changed-signature"]),
    "each machine with itself": (
        [cell(**SKIP, **ON_A), cell(**ON_B)], [cell(CRASH, **ON_A), cell(**ON_B)], 0,
        ["new-failure"]),
    "each machine's own control": (
        [control(**ON_A), control(**ON_B), cell(*THRICE, **ON_A), cell(*THRICE, **ON_B)],
        [control(**ON_A), control(wall=3, **ON_B), cell(*THRICE, wall=3, **ON_A),
         cell(*THRICE, wall=3, **ON_B)], 1, ["slower"]),
    "across drivers": ([cell(axes={"driver": "a"})],
                       [cell(CRASH, axes={"driver": "b"}, key="b" * 12)], 1, ["newly-broken"]),
}


@pytest.mark.parametrize("case", CASES)
def test_changes(bench, case):
    before, after, code, kinds = CASES[case]
    run = bench.call("diff", copy_sample(bench, "old", before), copy_sample(bench, "new", after),
                     "--json")
    assert (run.code, [c["kind"] for c in json.loads(run.stdout)["changes"]]) == (code, kinds)


@pytest.mark.parametrize("case, code", [("signature", 1), ("gone", 1), ("fixed", 0),
                                        ("skipped both times", 0)])
def test_strict(bench, case, code):
    before, after, *_ = CASES[case]
    assert bench.call("diff", copy_sample(bench, "old", before), copy_sample(bench, "new", after),
                      "--strict").code == code


@pytest.mark.parametrize("case, flags, code", [
    ("time", ["--time-threshold", "4x"], 0), ("time", ["--time-threshold", "5s"], 0),
    ("time within noise", ["--time-threshold", "50%"], 1), ("time within noise", ["--time-threshold", "50%,1s"], 0),
    ("time", ["--memory-threshold", "1GiB"], 1), ("memory", ["--memory-threshold", "2.5x"], 0),
    ("memory within noise", ["--memory-threshold", "100MiB"], 1),
    ("memory within noise", ["--memory-threshold", "100MiB", "--memory-threshold", "25%"], 0),
    *(("time", ["--time-threshold", value], 2) for value in ["2", "0.5x", "fast", "1GiB", "2x,3x"])])
def test_thresholds(bench, case, flags, code):
    before, after, *_ = CASES[case]
    assert bench.call("diff", copy_sample(bench, "old", before), copy_sample(bench, "new", after), *flags).code == code


def test_a_baselines_threshold_stays_with_its_run(bench):
    add_install(bench, "1.0")
    add_install(bench, "2.0", "grow=256", "run", "pass-status")
    matrix = {"workload": [bench.workload("sleep=0.3")], "profiler": [installs()]}
    assert bench.run(matrix, "--baseline", "1.0").code == 1
    allowed = bench.run(matrix, "--baseline", "1.0", "--memory-threshold", "1GiB", "--time-threshold", "1min")
    assert allowed.code == bench.call("report", allowed.out).code == 0
    assert bench.run(matrix, "--memory-threshold", "1GiB").code == 2


def test_a_folder_that_is_no_run(bench):
    run = bench.call("diff", copy_sample(bench), "nowhere")
    assert run.code == 2 and "nowhere/results.jsonl" in run.stderr


@pytest.mark.full
def test_nsys_2026_1_against_2025_4(bench):
    """The GL error in an OpenGL ES context, and the memory that CUDA tracing takes."""
    runs = []
    for version in ["2025.4.1.2", "2026.1.0.9"]:
        fetch(f"nsight-compute={version}")
        runs.append(run_without_bad_luck(bench, {
            "workload": [
                {"name": "gl-multi-context", "params": {"contexts": 1}},
                {"name": "gl-multi-context",
                 "params": {"contexts": 1, "api": "egl", "profile": "gles"}},
                {"name": "sleeps", "apis": ["cuda"], "display": False,
                 "command": ["sh", "-c", "sleep 2 & sleep 2 & sleep 2 & sleep 2 & wait"]}],
            "profiler": [{"name": "nsys", "packages": [f"nsight-compute={version}"]}]}))
    run = bench.call("diff", runs[0].out, runs[1].out, "--json", "--markdown", "diff.md")
    # One attempt's time on a busy machine is only ever a hint, and no regression.
    changes = [c for c in json.loads(run.stdout)["changes"]
               if c["regression"] or c["kind"] != "slower"]
    assert run.code == 1
    assert [(c["kind"], c["new"]["name"].split("/")[0]) for c in changes] == [
        ("newly-broken", "gl-multi-context[api=egl,contexts=1,profile=gles]"),
        ("more-memory", "sleeps")]
    assert "0x500" in (bench.folder / "diff.md").read_text().replace("0x0500", "0x500")
