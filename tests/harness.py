"""Drives the profcompat program as a user would.

Every test works in a folder with spaces and non-ASCII letters in its name, with a copy of the
program that lies in another such folder, with no display, and never as root.
"""

import json
import os
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PROFCOMPAT_BUILD_DIR", SOURCE / "build"))
# Not under root's home, which the tests' user could not read.
CACHE = os.environ.get(
    "PROFCOMPAT_CACHE",
    "/var/cache/profcompat" if os.geteuid() == 0 else None,
)
NOBODY = 65534
AS_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def toml(value):
    """A Python value as TOML, on one line."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml(k)} = {toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def fetch(package):
    """Installs NAME=VERSION unless it is there, and gives its folder."""
    environment = {**os.environ, **({"PROFCOMPAT_CACHE": CACHE} if CACHE else {})}
    done = subprocess.run([BUILD / "bin/profcompat", "fetch", "--package", package],
                          env=environment, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.splitlines()[-1])


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


class Run:
    """A finished command: its exit `code`, `stdout`, `stderr` and, in `out`, its results."""

    def __init__(self, done, out=None):
        self.code, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        self.out = out
        lines = out / "results.jsonl" if out else None
        text = lines.read_text() if lines and lines.exists() else ""
        self.results = [json.loads(line) for line in text.split("\n") if line]
        self.controls = [r for r in self.results if r["profiler"]["name"] == "none"]
        self.cells = [r for r in self.results if r["profiler"]["name"] != "none"]
        print(self.stdout, self.stderr)  # Shown if the test fails.

    @property
    def cell(self):
        """The only cell that has a profiler."""
        (only,) = self.cells
        return only

    @property
    def control(self):
        (only,) = self.controls
        return only

    def find(self, *parts):
        """The only cell whose name holds all the parts."""
        (only,) = [c for c in self.cells if all(part in c["name"] for part in parts)]
        return only

    def file(self, result, name):
        return self.out / "cells" / result["id"] / name


class Bench:
    """One test's folder."""

    def __init__(self, install, folder):
        self.install, self.folder = install, folder
        self.program = install / "bin/profcompat"
        self.helpers = install / "test-helpers"
        self.matrices = install / "matrices"
        self.misbehave = str(self.helpers / "misbehave")
        self.environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8",
                            "HOME": str(self.mkdir("home") if AS_USER else Path.home())}
        if CACHE:
            self.environment["PROFCOMPAT_CACHE"] = CACHE
        self.runs = 0
        self.patience = 900  # Seconds, after which a command is taken to hang.
        self.altered = False  # A test that edits results by hand sets this.

    def own(self, path):
        if AS_USER:
            os.chown(path, NOBODY, NOBODY)
        return path

    def mkdir(self, name):
        path = self.folder / name
        if not path.exists():
            self.mkdir(path.parent)
            path.mkdir()
        return self.own(path)

    def write(self, name, content, executable=False):
        path = self.folder / name
        self.mkdir(path.parent)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o755 if executable else 0o644)
        return self.own(path)

    def matrix(self, matrix):
        """A file for TOML text, or for a dict such as {"workload": [{"name": ...}]}."""
        if isinstance(matrix, Path):
            return matrix
        if isinstance(matrix, dict):
            matrix = "".join(f"{key} = {toml(value)}\n" for key, value in matrix.items())
        return self.write("matrix.toml", matrix)

    def start(self, command, env=None, **more):
        """Starts any command here, as the tests' user."""
        settings = {"cwd": self.folder, "env": {**self.environment, **(env or {})}, "text": True,
                    "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                    "stderr": subprocess.PIPE, **AS_USER, **more}
        return subprocess.Popen([str(word) for word in command], **settings)

    def execute(self, command, env=None, out=None, **more):
        process = self.start(command, env, **more)
        try:
            stdout, stderr = process.communicate(timeout=self.patience)
        finally:
            process.kill()
        return Run(subprocess.CompletedProcess(command, process.returncode, stdout, stderr), out)

    def call(self, *arguments, env=None, out=None):
        """Runs profcompat with these arguments."""
        return self.execute([self.program, *arguments], env, out)

    def new_out(self):
        self.runs += 1
        return self.folder / f"résultats {self.runs}"

    def run(self, matrix, *flags, env=None):
        out = self.new_out()
        return self.call("run", self.matrix(matrix), "--out", out, *flags, env=env, out=out)

    def try_(self, *arguments, env=None):
        out = self.new_out()
        return self.call("try", "--out", out, *arguments, env=env, out=out)

    def assert_rejudged_alike(self):
        """Every results folder here gives its results again from its evidence alone."""
        for record in [] if self.altered else sorted(self.folder.rglob("run.json")):
            folder = record.parent
            if b'"evidence": 1' not in record.read_bytes() or not (folder / "results.jsonl").exists():
                continue
            again = self.folder / f"rejudged {self.new_out().name}"
            done = subprocess.run([self.program, "rejudge", folder, "--out", again], capture_output=True, text=True)
            assert done.returncode in (0, 1, 3, 4) and not done.stderr, done.stderr
            before, after = (set((each / "results.jsonl").read_text().split("\n")) for each in (folder, again))
            if not (folder / "journal.jsonl").exists():  # Or else the cells that were running are added.
                assert len(before) == len(after)
            changed = {json.loads(line)["id"]: json.loads(line) for line in after - before if line}
            for result in (json.loads(line) for line in before - after if line):
                anew = changed[result["id"]]
                assert result == anew, {key: (result.get(key), anew[key]) for key in anew if result.get(key) != anew[key]}

    def workload(self, *actions, name="app", **keys):
        """A [[workload]] that does what helpers/misbehave.cpp lists."""
        return {"name": name, "command": [self.misbehave, *actions], "display": False, **keys}

    def tool(self, *actions, name="tool", **keys):
        """A [[profiler]] that does likewise."""
        return {"name": name, "paths": [self.misbehave],
                "command": ["{tool}", "{options}", *actions, "--", "{workload}"], **keys}

    def pair(self, workload, tool, *flags, env=None, **limits):
        """Runs one workload under one tool."""
        return self.run({"limits": limits, "workload": [workload], "profiler": [tool]}, *flags,
                        env=env)
