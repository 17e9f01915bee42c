"""How often a verdict is wrong or lost."""

import os
import subprocess

from harness import BUILD, CACHE, SOURCE
from killed_runs import kill_and_resume
from profilers.tools import DEATH_TEST, compile_c

TOOLS = {"nsys", "apitrace", "gfxreconstruct", "mangohud", "heaptrack", "valgrind", "renderdoc", "ltrace", "perf"}


def is_real_fault_of_nsys(attempt):
    """Both come on a busy machine without profcompat too. See docs/findings.md."""
    return any(words in each["reason"] for each in [attempt, *attempt["later"]]
               for words in ["Connection to Agent lost", "samples that it places in no program or library"])


def bench_killed_runs(bench, figure):
    differing = kill_and_resume(bench, seeds=range(200))
    figure("runs killed and resumed that end as an unbroken one", f"{200 - len(differing)} of 200")
    assert differing == []


def bench_false_alarms(bench, figure):
    """Healthy cells under real tools, beside two busy loops."""
    matrix = bench.write("healthy.toml", (SOURCE / "tests/bench/healthy.toml").read_text())
    subprocess.run([BUILD / "bin/profcompat", "fetch", matrix], check=True,
                   env={**os.environ, **({"PROFCOMPAT_CACHE": CACHE} if CACHE else {})})
    death_test = compile_c(bench, "death-test", [DEATH_TEST])
    loops = [bench.start([bench.misbehave, "spin=3600"]) for _ in range(2)]
    try:
        runs = [bench.run(matrix, "-j", "4", "--repeat", "28", env={"DEATH_TEST": death_test, **kernel})
                for kernel in [{}, {"PROFCOMPAT_NO_PIDFD": "1"}]]
    finally:
        for loop in loops:
            loop.kill()
    cells = [cell for run in runs for cell in run.cells]
    assert {cell["profiler"]["name"] for cell in cells if cell["attempts"] >= 28} == TOOLS
    failed = [result for run in runs for result in run.results if result["failures"] > 0]
    figure("attempts of healthy cells that fail",
           f"{sum(r['failures'] for r in failed)} of {sum(cell['attempts'] for cell in cells)}")
    figure("attempts set aside", sum(len(cell["set_aside"]) for cell in cells))
    for result in failed:
        figure(result["name"], [a["reason"] for a in result["attempt_results"] if a["reason"]])
    assert [(result["name"], attempt) for result in failed for attempt in result["attempt_results"]
            if attempt["outcome"] != "pass" and not is_real_fault_of_nsys(attempt)] == []
