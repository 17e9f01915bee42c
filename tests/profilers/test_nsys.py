"""Real releases of Nsight Systems, on Mesa."""

import pytest

from harness import fetch
from profilers.tools import (ENDLESS_CUBE, GLX, NSIGHT, SLEEP, VULKAN, assert_passed, counts,
                             needs_no_gpu, nsight_folder, packaged, run_without_bad_luck, unlucky)

pytestmark = pytest.mark.full


def nsys(*releases, **keys):
    return packaged("nsys", *(NSIGHT[release] for release in releases), **keys)


def pair(bench, workload, tool, **limits):
    matrix = {"limits": limits, "workload": [workload], "profiler": [tool]}
    return run_without_bad_luck(bench, matrix)


def test_the_release_matrix_finds_three_failures_and_no_more(bench):
    for package in NSIGHT.values():
        fetch(package)
    matrix = bench.matrices / "nsys-releases.toml"
    assert bench.call("fetch", matrix).code == 0
    run = bench.run(matrix)
    run.cells = [run_without_bad_luck(bench, matrix, "--filter", cell["name"]).cell
                 if unlucky(cell) else cell for cell in run.cells]
    assert run.code == 1
    assert len(run.cells) == 15

    failed = {(cell["profiler"]["version"][:6], cell["workload"]["params"].get("api")): cell
              for cell in run.cells if cell["outcome"] != "pass"}
    assert {key: cell["outcome"] for key, cell in failed.items()} == {
        ("2026.1", "egl"): "wrong-result",
        ("2023.1", "egl"): "bad-report",
        ("2023.1", "native"): "bad-report",
        ("2024.3", "egl"): "bad-report",
        ("2024.3", "native"): "bad-report",
    }
    assert "when the program was not running" in failed["2024.3", "native"]["reason"]
    assert "0x500" in failed["2026.1", "egl"]["reason"]
    assert counts(failed["2023.1", "native"])["swaps"] == (30, 0)
    assert "holds 0 swaps" in failed["2023.1", "native"]["reason"]
    assert "at least 30" in failed["2023.1", "native"]["reason"]
    for cell in run.cells:
        if cell["workload"]["name"] == "vk-swapchain":
            assert counts(cell)["presents"] == (60, 60)


def test_an_option_avoids_the_gl_error(bench):
    workload = {**GLX, "params": {"contexts": 1, "api": "egl", "profile": "gles"}}
    tool = nsys("2026.1", options={"opengl-gpu-workload": "false"})
    assert_passed(pair(bench, workload, tool).cell, "counted")


def test_a_program_that_draws_nothing_owes_no_calls_with_that_option(bench):
    workload = {"name": "glxinfo", "command": ["glxinfo", "-B"]}
    cell = pair(bench, workload, nsys("2026.1", options={"opengl-gpu-workload": "false"})).cell
    assert cell["outcome"] == "pass", cell["reason"]


def test_2026_1_takes_much_more_memory_in_every_process(bench):
    sleeps = {**SLEEP, "command": ["sh", "-c", "sleep 3 & sleep 3 & sleep 3 & sleep 3 & wait"]}
    run = pair(bench, sleeps, nsys("2025.4", "2026.1"), memory_overhead="512MiB")
    assert run.find("2026.1")["outcome"] == "memory-blowup"
    assert_passed(run.find("2025.4"), "counted")


def test_plain_vkcube_passes_with_run_for(bench):
    run = pair(bench, {**ENDLESS_CUBE, "expect": {"presents": 1}}, nsys("2023.1", "2026.1"))
    assert len(run.cells) == 2
    for cell in run.cells:
        assert_passed(cell, "counted")
        assert counts(cell)["presents"][1] >= 1


def test_a_program_that_promises_more_than_it_does_is_a_bad_report(bench):
    cube = {"name": "cube", "command": ["vkcube", "--c", "5"], "expect": {"presents": 6}}
    run = run_without_bad_luck(bench, {"workload": [cube, {**SLEEP, "apis": ["vulkan"]}],
                                       "profiler": [nsys("2025.4")]})
    assert [cell["outcome"] for cell in run.cells] == ["bad-report"] * 2
    assert counts(run.find("cube"))["presents"] == (6, 5)


def test_its_own_sqlite3_does_the_counting(bench):
    bench.environment["PATH"] = str(bench.mkdir("empty"))
    app = {**SLEEP, "command": ["/bin/sleep", "0"], "apis": ["cuda"], "expect": {"kernels": 1}}
    run = pair(bench, app, nsys("2023.1", "2026.1"))
    assert [(c["outcome"], counts(c)["kernels"]) for c in run.cells] == [("bad-report", (1, 0))] * 2


def test_migrations_of_unified_memory_are_not_memcpys(bench):
    """With no GPU the table is empty, so one copy of each kind that nsys knows is put into it."""
    real = nsight_folder("2025.4") / "host/target-linux-x64"
    script = bench.write("nsys", f"""#!/bin/sh
'{real}/nsys' "$@" || exit
[ "$1" != export ] || sqlite3 "${{6#*=}}" "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY
    (start, end, deviceId, contextId, streamId, bytes, copyKind)
    SELECT 0, 0, 0, 0, 0, 0, id FROM ENUM_CUDA_MEMCPY_OPER
    WHERE name GLOB '*_HTOD' OR name GLOB '*_DTO[HD]'"
""", executable=True)
    app = {**SLEEP, "apis": ["cuda"], "expect": {"memcpys": 6}}
    assert counts(pair(bench, app, {"name": "nsys", "paths": [script]}).cell)["memcpys"] == (6, 3)


def test_events_of_an_api_that_is_not_traced_are_not_due(bench):
    cell = pair(bench, VULKAN, nsys("2025.4", options={"trace": "osrt"})).cell
    assert_passed(cell, "counted")
    assert "presents" not in counts(cell)


def test_an_unknown_option_is_an_error_at_launch(bench):
    cell = pair(bench, SLEEP, nsys("2025.4", options={"no-such": "1"})).cell
    assert (cell["outcome"], cell["phase"]) == ("tool-error", "launch")


@needs_no_gpu
def test_gpu_metrics_without_a_gpu_are_a_skip(bench):
    tool = nsys("2026.1", options={"gpu-metrics-devices": "all"})
    assert pair(bench, SLEEP, tool).cell["outcome"] == "skip"


def test_a_crash_is_seen_though_nsys_writes_a_report(bench):
    workload = bench.workload("if-env=TRACED{", "segv", "}")
    cell = pair(bench, workload, nsys("2025.4", env={"TRACED": "1"})).cell
    assert (cell["outcome"], cell["signal"]) == ("crash", "SIGSEGV")


def test_newer_versions_open_old_reports_and_older_ones_may_refuse(bench):
    run = pair(bench, VULKAN, nsys("2023.1", "2025.4", "2026.1", cross_reopen=True))
    outcomes = {(cell["axes"]["written_by"][:6], cell["profiler"]["version"][:6]): cell["outcome"]
                for cell in run.cells if "written_by" in cell["axes"]}
    assert outcomes == {
        ("2023.1", "2025.4"): "pass",
        ("2023.1", "2026.1"): "pass",
        ("2025.4", "2026.1"): "pass",
        ("2025.4", "2023.1"): "skip",
        ("2026.1", "2023.1"): "skip",
        ("2026.1", "2025.4"): "skip",
    }
    assert run.code == 0


def test_a_cut_report_is_bad_and_not_taken_for_a_newer_one(bench):
    first = pair(bench, SLEEP, nsys("2025.4"))
    whole = (first.out / first.cell["report"]["file"]).read_bytes()
    bench.write("cut.nsys-rep", whole[:len(whole) // 2])
    saved = {"name": "saved", "reports": ["cut.nsys-rep"]}
    assert pair(bench, saved, nsys("2025.4")).cell["outcome"] == "bad-report"
