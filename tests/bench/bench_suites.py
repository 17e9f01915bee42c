"""What running a suite costs, on Debian's piglit."""

import shlex
from statistics import median

from bench.measure import measure
from profilers.tools import WITH_DISPLAY

TESTS = 300


def under_apitrace(**keys):
    return {"suite": [{"kind": "piglit", "longest": "10s", **keys}], "profiler": [{"name": "apitrace"}]}


def commands_of(run, cell):
    """All that the cell and its control launch: the test alone, the tracer, and its two readers."""
    (control,) = (each for each in run.controls if each["id"] == cell["control"]["id"])
    traced = ["--output=t.trace" if word.startswith("--output=") else word for word in cell["command"]]
    dump = ["apitrace", "dump", "--color=never", "--grep=SwapBuffers|glDrawArrays|Make(Context)?Current", "t.trace"]
    readers = [dump, ["apitrace", "replay", "--benchmark", "t.trace"]] if cell["report"] else []
    # The adapter excuses some exits of a reader, such as that of a replay which gets no context.
    return [*(f"{shlex.join(command)} >log 2>&1 || echo {shlex.quote(cell['name'])} >>failed" for command in [control["command"], traced]),
            *(f"{shlex.join(command)} >log 2>&1 || true" for command in readers), "rm -f t.trace"]


def bench_passing_tests(bench, figure):
    first = bench.run(under_apitrace(sample=TESTS * 4 // 3), "-j2", "--known", bench.matrices / "known/piglit-apitrace.toml")
    # A test that a known issue names may pass only by luck.
    passed = sorted((cell for cell in first.cells if cell["outcome"] == "pass" and not cell["known_issues"]), key=lambda cell: cell["id"])[:TESTS]
    assert len(passed) == TESTS
    matrix = bench.matrix(under_apitrace(filter=[cell["workload"]["name"].split("/", 1)[1] for cell in passed]))
    root = passed[0]["command"][passed[0]["command"].index("--") + 1].split("/bin/")[0]
    loop = bench.write("loop.sh", f"export PIGLIT_SOURCE_DIR={root} PIGLIT_PLATFORM=mixed_glx_egl\n: >failed\n" + "".join(
        f"{line}\n" for cell in passed for line in commands_of(first, cell)))

    def run(jobs):
        # A test that fails this time is tried further, which only makes the run slower.
        return measure(bench, bench.program, "run", matrix, jobs, "--out", bench.new_out(), expect=(0, 1)).seconds

    shell = [*WITH_DISPLAY, "sh", loop]
    by_hand, one, two = measure(bench, *shell).seconds, run("-j1"), run("-j2")
    figure(f"{TESTS} piglit tests against a shell loop", f"{one / by_hand:.2f}× ({one:.0f} s against {by_hand:.0f} s)")
    figure("the same at -j 2", f"{one / two:.2f}× as fast ({two:.0f} s)")
    # A test that fails ends early, which only makes the loop harder to match.
    failed = set((bench.folder / "failed").read_text().splitlines())
    figure("tests that failed in the loop", ", ".join(sorted(failed)) or "none")
    assert len(failed) <= 3 and one / by_hand <= 1.15 and one / two >= 1.6


def bench_listing(bench, figure):
    matrix = bench.matrix({"suite": [{"kind": "piglit"}]})
    seconds = median(measure(bench, bench.program, "list", matrix).seconds for _ in range(5))
    figure("listing all of piglit's quick_gl", f"{seconds:.2f} s")
    assert seconds < 2
