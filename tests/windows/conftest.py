import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import AS_USER, NOBODY
from wine_kit import WINDOWS_BUILD, WINE, WineBench


@pytest.fixture(scope="session")
def top():
    folder = Path(tempfile.mkdtemp(prefix="profcompat-wine-"))
    folder.chmod(0o755)
    if AS_USER:
        os.chown(folder, NOBODY, NOBODY)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def wine(top):
    """The variables of a Wine with a prefix, a server and an X display of its own."""
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": top, **AS_USER}
    environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(top),
                   "TMPDIR": str(top), "XDG_RUNTIME_DIR": str(top),
                   "WINEPREFIX": str(top / "prefix"), "WINEDEBUG": "-all",
                   "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
    display = subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                                "-screen", "0", "1280x1024x24"],
                               env=environment, stdout=subprocess.PIPE, text=True, **quiet)

    def run(*command, check=True):
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=check,
                       timeout=900, **quiet)

    try:
        environment["DISPLAY"] = ":" + str(int(display.stdout.readline()))
        run("mkdir", environment["WINEPREFIX"])
        run("wineserver", "--persistent=600")
        run(*WINE, "wineboot", "--init")
        # Wine's desktop takes seconds to start, and ends with its last window.
        with subprocess.Popen([*WINE, "notepad"], env=environment, stdout=subprocess.DEVNULL,
                              **quiet) as holder:
            yield environment
            holder.kill()
    finally:
        run("wineserver", "--kill", check=False)
        run("wineserver", "--wait", check=False)
        display.terminate()
        display.wait()


@pytest.fixture(scope="session")
def windows_install(top):
    assert (WINDOWS_BUILD / "bin/profcompat.exe").exists(), "run ci/cross windows"
    copy = top / "prüf stand 测试"
    for folder in ["bin", "libexec", "test-helpers"]:
        shutil.copytree(WINDOWS_BUILD / folder, copy / folder)
    subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
    return copy


@pytest.fixture
def windows(windows_install, wine, top):
    bench = WineBench(windows_install, Path(tempfile.mkdtemp(prefix="d'été & 夏🎨 ", dir=top)), wine)
    bench.own(bench.folder)
    return bench
