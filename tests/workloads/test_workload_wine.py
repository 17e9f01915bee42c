"""The Windows workloads under Wine, with Mesa behind it. `ci/cross windows` builds them."""

import json
import shutil
import subprocess
import time

import pytest
from test_workload_cuda import CASES
from test_workload_hazards import HAZARDS
from windows.wine_kit import WINE
from workload_kit import (BUILD, LIFE_MODES, NAMES, SOURCE, environment, gl_counts, run,
                          vulkan_counts)

pytestmark = pytest.mark.extended

WINDOWS = BUILD / "windows"
CATALOG = WINDOWS / "libexec/profcompat/workloads"
MINGW = "x86_64-w64-mingw32-g++-posix"
MODES = [mode for mode in LIFE_MODES if mode not in ["fork", "exec"]]
WINDOWS_HAZARDS = "raw-exit early-handlers late-handlers coroutine runpath rounding thread-churn".split()
OVERRIDES = "mscoree,mshtml,winemenubuilder.exe="


@pytest.fixture(scope="module")
def wine_environment(x11, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine")
    env = {**x11, "WINEPREFIX": prefix, "WINEDEBUG": "-all", "WINEDLLOVERRIDES": OVERRIDES,
           "LC_ALL": "C.UTF-8"}
    # Started here, Wine's own processes hold no workload's output open.
    quietly = {"env": environment(env), "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], check=True, **quietly)
    try:
        subprocess.run([*WINE, "wineboot", "--init"], check=True, **quietly)
        with subprocess.Popen([*WINE, "notepad"], **quietly) as desktop_holder:
            yield env
            desktop_holder.kill()
    finally:
        subprocess.run(["wineserver", "--kill"], **quietly)  # Only this prefix's.


@pytest.fixture
def wine(wine_environment):
    def under_wine(workload, env=None, **params):
        path = CATALOG / workload / f"{workload}.exe" if isinstance(workload, str) else workload
        return run(path, under=WINE, env={**wine_environment, **(env or {})}, **params)

    return under_wine


@pytest.fixture
def life(tmp_path):
    """process-life, moved to a path that no ANSI code page can hold."""
    return shutil.copytree(CATALOG / "process-life", tmp_path / "é 生活") / "process-life.exe"


def test_all_but_cuda_is_built():
    unbuilt = {path.parent.name: path.read_text() for path in CATALOG.glob("*/unbuilt.txt")}
    assert sorted(unbuilt) == [name for name in NAMES if name.startswith("cuda-")]
    assert all("use MSVC" in reason for reason in unbuilt.values())


@pytest.mark.parametrize("threads", [True, False])
@pytest.mark.parametrize("api", ["native", "wgl"])
def test_shared_wgl_contexts_draw_and_count(wine, api, threads):
    result = wine("gl-multi-context", api=api, threads=threads, contexts=3, frames=5).passed()
    assert result.counts == gl_counts(3, 5, threads=threads)
    assert b"llvmpipe" in result.record.device and result.record.driver_state == 3
    assert b"opengl32.dll\n" in result.record.libraries.lower()


@pytest.mark.parametrize("api, absent", [("glx", "GLX"), ("egl", "EGL"), ("egl-device", "EGL")])
def test_the_apis_of_linux_skip(wine, api, absent):
    wine("gl-multi-context", api=api).skipped(f"Windows has no {absent}")


def test_opengl_es_skips_where_wgl_lacks_it(wine):
    wine("gl-multi-context", profile="gles").skipped("no driver for this kind of context")


@pytest.mark.parametrize("recreate", [0, 3])
def test_the_swapchain_presents(wine, recreate):
    result = wine("vk-swapchain", frames=10, recreate=recreate, gpu="LLVMpipe").passed()
    assert result.counts["presents"] == 10
    assert ("recreate-swapchain" in result.steps) == (recreate > 0)


def test_compute_submits(wine):
    result = wine("vk-compute", mebibytes=1).passed()
    assert result.counts == vulkan_counts(4, pipeline_binds=4, dispatches=4)


def test_cpu_work_uses_its_time_and_counts(wine):
    counts = wine("cpu-work", rounds=2).passed().counts
    assert (counts["sleeps"], counts["named_allocations"]) == (4, 200) and counts["hot_calls"] > 0


def test_rays_are_traced(wine, new_mesa):
    assert b"Mesa 26.2.3" in wine("vk-ray-tracing", env=new_mesa).passed().record.driver


@pytest.mark.parametrize("name", ["vk-compute", "vk-ray-tracing", "vk-swapchain"])
def test_no_vulkan_loader_is_a_skip(wine, name):
    wine(name, env={"WINEDLLOVERRIDES": f"vulkan-1,{OVERRIDES}"}).skipped("install your GPU's")


@pytest.mark.parametrize("mode", MODES)
def test_every_life_passes(wine, life, mode):
    result = wine(life, mode=mode, linger_ms=0).passed()
    record = result.record
    children = {"children": 3, "spawn": 3, "orphan": 1, "killed-child": 1}.get(mode, 0)
    assert record.processes_used == 1 + children
    assert all(process.returned for process in record.processes[: 1 + children])
    child = record.processes[1].pid
    assert record.may_outlive.pids[0] == (child if mode == "orphan" else 0)
    assert record.may_die.pids[0] == (child if mode == "killed-child" else 0)
    assert ("fault" in result.steps) == (mode == "signals")


@pytest.mark.parametrize("mode", MODES)
def test_spoiled_work_fails_in_every_mode(wine, life, mode):
    spoiled = WINDOWS / "test-workloads/spoilers/libplugin.dll"
    shutil.copy(spoiled, life.with_name("libprocess-life-cpu.dll"))
    result = wine(life, mode=mode, linger_ms=0)
    assert result.status == 1
    assert any(b"wrong data: word 65535" in process.reason for process in result.record.processes)


@pytest.mark.parametrize("mode", ["fork", "exec"])
def test_what_windows_lacks_skips(wine, mode):
    wine("process-life", mode=mode).skipped(f"Windows has no {mode}")


def test_the_orphan_outlives_its_parent(wine):
    began = time.monotonic()
    wine("process-life", mode="orphan", linger_ms=4000).passed()  # It holds the output open.
    assert time.monotonic() - began > 4


@pytest.fixture
def stand_in():
    folder = WINDOWS / "test-workloads/stand-in"
    if not folder.exists():
        pytest.skip("there are no CUDA headers in /usr/local/cuda")
    return folder


@pytest.mark.parametrize("name, params, counts", CASES, ids=str)
def test_the_cuda_workloads_against_the_stand_in(wine, stand_in, name, params, counts):
    if name == "cuda-gl-interop":
        params, counts = {**params, "api": "wgl"}, {
            "kernels": 6, **gl_counts(2, 3, threads=params.get("threads", True))}
    program = stand_in / f"{name}.exe"
    assert wine(program, **params).passed().counts == counts
    wine(program, env={"STAND_IN_LOSE_KERNEL": 1}, **params).failed("wrong")


def test_process_life_finds_its_cuda_plugin(wine, stand_in, life):
    for name in ["nvcuda.dll", "libprocess-life-cuda.dll"]:
        shutil.copy(stand_in / name, life.parent)
    assert wine(life, mode="spawn").passed().counts == {"kernels": 6}


def test_the_zip_runs_as_unpacked(wine_environment, tmp_path):
    subprocess.run(["cpack", "-B", tmp_path, "--config", WINDOWS / "CPackConfig.cmake"], check=True)
    (archive,) = tmp_path.glob("*.zip")
    subprocess.run(["unzip", "-q", archive, "-d", tmp_path / "déballé 包"], check=True)
    (top,) = (tmp_path / "déballé 包").iterdir()
    assert not [path for path in top.rglob("*") if path.is_symlink() or "misbehave" in path.name]
    names = ["gl-multi-context", "process-life", "vk-compute", "vk-swapchain"]
    matrix = "".join(f'[[workload]]\nname = "{name}"\n' for name in names)
    matrix += '[[profiler]]\nname = "nothing"\ncommand = ["{workload}"]\n'
    (tmp_path / "matrix.toml").write_text(matrix)

    def call(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment(wine_environment))

    assert b"vk-swapchain" in call(*WINE, top / "bin/profcompat.exe", "list", "default")
    call(*WINE, top / "bin/profcompat.exe", "run", "matrix.toml", "--out", "results")
    results = list(map(json.loads, (tmp_path / "results/results.jsonl").read_text().splitlines()))
    assert [result["outcome"] for result in results] == ["pass"] * 8
    on_linux = json.loads(call(BUILD / "bin/profcompat", "list", "matrix.toml", "--json"))
    assert {(cell["name"], cell["id"]) for cell in on_linux} == {
        (result["name"], result["id"]) for result in results
    }


@pytest.mark.parametrize("order", [["probe"], ["windows", "probe"], ["probe", "windows"]], ids=str)
def test_the_probe_and_windows_h_leave_each_other_alone(order):
    parts = {"probe": "#include <profcompat/probe.hpp>\n",
             "windows": "#include <windows.h>\n#include <psapi.h>\n"}
    source = "".join(parts[name] for name in order)
    if order == ["probe"]:
        source += "int ERROR, near, DWORD, CloseHandle, GetMessage;\n"
    subprocess.run([MINGW, "-std=c++14", "-Wall", "-Wextra", "-Werror", "-fsyntax-only",
                    f"-I{SOURCE}/include", "-xc++", "-"], input=source, text=True, check=True)


@pytest.mark.parametrize("name", ["cpu-work", "process-life", "gl-multi-context", "vk-compute"])
@pytest.mark.parametrize("hazard", HAZARDS)
def test_a_hazard_passes_or_is_one_that_windows_lacks(wine, name, hazard):
    result = wine(name, hazard=hazard)
    if hazard in WINDOWS_HAZARDS:
        result.passed()
    else:
        result.skipped("Windows has no ")
