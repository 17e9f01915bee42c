"""Drives the Windows build under Wine, as harness.py drives the Linux one."""

from pathlib import Path

from harness import BUILD, Bench

WINDOWS_BUILD = BUILD / "windows"
# With random addresses, Wine now and then fails to make a process. See docs/platforms.md.
WINE = ["setarch", "--addr-no-randomize", "wine"]


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def processes_with(word):
    """The pids of this machine's processes that have the word in their command line."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in file.read_bytes():
                found.append(int(file.parent.name))
        except OSError:
            pass
    return found


class WineBench(Bench):
    """One test's folder. A Path among profcompat's arguments gets its Windows form."""

    def __init__(self, install, folder, wine):
        super().__init__(install, folder)
        self.program = install / "bin/profcompat.exe"
        self.misbehave = windows_path(self.helpers / "misbehave.exe")
        self.injection = windows_path(self.helpers / "Injection_2025.2.dll")
        self.environment = dict(wine)
        self.drive = Path(wine["WINEPREFIX"]) / "drive_c"

    def words(self, *arguments):
        return [*WINE, *(windows_path(word) if isinstance(word, Path) else word
                         for word in (self.program, *arguments))]

    def call(self, *arguments, env=None, out=None):
        return self.execute(self.words(*arguments), env, out)

    def register(self, key, name, data, kind="REG_SZ"):
        done = self.execute([*WINE, "reg", "add", key, "/v", name, "/t", kind, "/d", data, "/f"])
        assert done.code == 0
