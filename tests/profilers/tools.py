"""What the tests of the built-in adapters share."""

import re
import shutil
from pathlib import Path

import pytest

from harness import fetch

needs_no_gpu = pytest.mark.skipif(any(map(Path.exists, map(Path, ["/dev/nvidiactl", "/dev/dxg"]))),
                                  reason="it tests a machine with no NVIDIA driver")

NSIGHT = {
    "2023.1": "nsight-compute=2023.1.1.4",
    "2024.3": "nsight-compute=2024.3.2.3",
    "2025.2": "nsight-compute=2025.2.1.3",
    "2025.4": "nsight-compute=2025.4.1.2",
    "2026.1": "nsight-compute=2026.1.0.9",
}

# RenderDoc, mpirun and servers listen, so they get a network of their own.
OFFLINE = ["unshare", "--map-current-user", "--keep-caps", "--net", "sh", "-c",
           'ip link set lo up && exec setpriv --inh-caps=-all --ambient-caps=-all "$@"', "sh"]
# By default the server resets when its last client leaves, and turns away one that comes just then.
WITH_DISPLAY = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24 -noreset"]

VULKAN = {"name": "vk-swapchain", "params": {"frames": 10}}
COMPUTE = {"name": "vk-compute", "params": {"submits": 2, "mebibytes": 1}}
GLX = {"name": "gl-multi-context", "params": {"contexts": 1, "frames": 10}}
EGL = {"name": "gl-multi-context", "params": {"contexts": 1, "frames": 10, "api": "egl"}}
SLEEP = {"name": "sleep", "command": ["sleep", "0.01"], "display": False}
ENDLESS_CUBE = {"name": "vkcube", "command": ["vkcube"], "run_for": "3s"}
DEATH_TEST = """#include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    int main(void) { int status; if (!fork()) abort(); wait(&status); return !WIFSIGNALED(status); }"""


def packaged(name, *packages, **keys):
    """A [[profiler]] from these packages, which are installed first."""
    for package in packages:
        fetch(package)
    return {"name": name, "packages": list(packages), **keys}


def nsight_folder(release):
    (folder,) = fetch(NSIGHT[release]).glob("nsight-compute-*")
    return folder


def lost_its_agent(output):
    """On a busy machine nsys's agent now and then goes away at launch. See docs/profilers.md."""
    # Before it has a connection, nsys prints only the socket's error.
    early = r"End of file|Connection reset by peer|Connection refused|Agent launcher failed \(.*"
    return "Connection to Agent lost" in output or any(re.fullmatch(early, line.strip()) for line in output.splitlines())


def unlucky(cell):
    """On a busy machine, some releases of nsys really fail now and then, on any program."""
    return ((cell["outcome"], cell["process"]) == ("hang", "QdstrmImporter")
            or cell["signature"] == "nsys:bad-report:unplaced_samples"
            or (cell["outcome"] == "left-running" and cell["profiler"]["version"].startswith("2023.1")
                and "nsys-launcher" in cell["reason"])
            or "Importation failed" in cell["log_tail"] or lost_its_agent(cell["log_tail"]))


def run_without_bad_luck(bench, matrix, *flags):
    for _ in range(10):
        run = bench.run(matrix, *flags)
        if not any(map(unlucky, run.cells)):
            break
    return run


def counts(cell):
    """Each event that the report was checked for: (due, found)."""
    return {c["event"]: (c["expected"], c["found"]) for c in cell["report"]["counts"]}


def assert_passed(cell, checked):
    assert (cell["outcome"], cell["report"]["checked"]) == ("pass", checked), cell["reason"]


def compile_c(bench, name, sources, *flags, compiler="cc"):
    files = [bench.write(f"{name}{i}.c", text) for i, text in enumerate(sources)]
    done = bench.execute([compiler, "-o", bench.folder / name, *files, *flags])
    assert done.code == 0, done.stderr
    return str(bench.folder / name)


def clang():
    found = shutil.which("clang") or shutil.which("clang-19")
    assert found, "this test needs clang"
    return found
