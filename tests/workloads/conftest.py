import os
import subprocess

import pytest

pytest.register_assert_rewrite("workload_kit")

from workload_kit import package  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "full: needs a certain version of a tool, or a download")
    config.addinivalue_line("markers", "extended: a long sweep")


@pytest.fixture(scope="session")
def x11():
    """The environment for a private X server."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([*command, "-screen", "0", "640x480x24"], pass_fds=[writer]) as server:
        os.close(writer)
        try:
            with os.fdopen(reader) as announcement:
                number = announcement.readline().strip()
            assert number, "Xvfb did not start"
            yield {"DISPLAY": f":{number}"}
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def new_mesa(tmp_path_factory):
    """The environment for Mesa 26.2.3, which has headless surfaces and ray tracing."""
    prefix = package("mesalib", "26.2.3")
    return {
        "VK_ICD_FILENAMES": next(prefix.glob("share/vulkan/icd.d/lvp_icd*.json")),
        "LD_LIBRARY_PATH": prefix / "lib",
        # Mesa 22 shortens the index of a shared cache, which kills this one with SIGBUS.
        "MESA_SHADER_CACHE_DIR": tmp_path_factory.mktemp("shaders"),
    }
