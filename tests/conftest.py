import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, Bench


@pytest.fixture(scope="session")
def install():
    """A copy of the build that any user can run."""
    top = Path(tempfile.mkdtemp(prefix="profcompat-test-"))
    top.chmod(0o755)
    copy = top / "prüf stand"
    for folder in ["bin", "libexec", "test-helpers"]:
        shutil.copytree(BUILD / folder, copy / folder, symlinks=True)
    shutil.copytree(SOURCE / "matrices", copy / "matrices")
    (copy / "share/profcompat").mkdir(parents=True)
    (copy / "share/profcompat/matrices").symlink_to("../../matrices")
    subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
    yield copy
    subprocess.run(["chmod", "-R", "u+rwX", top], check=True)
    shutil.rmtree(top)


@pytest.fixture(scope="session")
def plain_catalog(install):
    """The variable for a cpu-work at a plain path: some tools lose its names at any other."""
    folder = install.parent / "plain"
    shutil.copytree(install / "libexec/profcompat/workloads/cpu-work", folder / "cpu-work")
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return {"PROFCOMPAT_WORKLOAD_PATH": str(folder)}


@pytest.fixture
def bench(install, request):
    folder = Path(tempfile.mkdtemp(prefix="dossier d'été ", dir=install.parent))
    bench = Bench(install, folder)
    if request.node.get_closest_marker("extended"):  # A whole build or sweep, on cores that others share.
        bench.patience = 3600
    bench.own(folder)
    yield bench
    bench.assert_rejudged_alike()
