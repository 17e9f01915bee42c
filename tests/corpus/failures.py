"""Every real failure in the corpus, each with a script that shows it with no harness."""

from dataclasses import dataclass


@dataclass
class Failure:
    """`script` gets the program as "$@", and must print `shows`. Both patterns are regular expressions."""

    tool: str
    programs: list
    signature: str
    script: str
    shows: str


CAPTURE = """capture() {
        name=$1; shift
        LD_LIBRARY_PATH=$HELPERS LD_PRELOAD=libask_for_capture.so timeout -k 5 10 \\
            renderdoccmd capture -w -c "$PWD/$name" "$@"
        echo "captures of $name: $(find . -maxdepth 1 -name "${name}_*.rdc" | wc -l)"
    }
    """

FAILURES = [
    # Their contexts are not made by glXCreateContextAttribsARB. That of glmark2-es2 shows that asking works.
    Failure("renderdoc", ["glxgears", "glmark2", "sdl-gl", "sdl-renderer"], "bad-report:missing",
            CAPTURE + 'capture gles glmark2-es2 -s 64x64 -b texture:nframes=200; capture program "$@"',
            r"captures of gles: [1-9][\s\S]*captures of program: 0"),
    Failure("renderdoc", ["vkcube", "sdl-vulkan"], r"crash:SIGSEGV:libvulkan_lvp\.so",
            CAPTURE + 'capture program "$@"; set -- program_*.rdc; renderdoccmd replay -l 1 "$1"; echo "replay: $?"',
            "replay: 139"),
    Failure("gfxreconstruct", ["ffmpeg"], r"crash:SIGSEGV:libvulkan_lvp\.so",
            'gfxrecon-capture-vulkan.py -o t.gfxr --no-file-timestamp "$@"; gfxrecon-replay t.gfxr; echo "replay: $?"',
            "replay: 139"),
    # It hides the system's explicit layers.
    Failure("nsys", ["vulkaninfo"], "wrong-result:output",
            'echo "alone: $("$@" | grep -c KHRONOS_validation)"; "$NSYS" profile -t vulkan "$@" >printed; '
            'echo "lists: $(grep -c "Instance Layers" printed), with it: $(grep -c KHRONOS_validation printed)"',
            r"alone: 1[\s\S]*lists: 1, with it: 0"),
    # Nothing is preloaded into a static program, so nothing opens the FIFO.
    Failure("heaptrack", ["gojq", "shfmt", "busybox", "ldconfig"], "hang:.*",
            'timeout 10 heaptrack -o r "$@" >/dev/null & waiter=$!; sleep 1; '
            'fifo=/tmp/heaptrack_fifo$(pgrep -P $waiter); wait $waiter; echo "heaptrack: $?"; rm -f "$fifo"',
            "heaptrack: 124"),
    # dash leaves by _exit. A whole report ends with the program's memory, in a record R.
    Failure("heaptrack", ["which"], "bad-report:.*",
            'last() { heaptrack -o r "$@" >/dev/null 2>&1; zstdcat r.zst | grep "^[^#]" | tail -n 1; }; '
            'echo "whole: $(last ls), program: $(last "$@")"',
            "whole: R .*, program: (?!R )"),
    Failure("ltrace", ["gojq", "shfmt", "busybox"], "tool-error:Couldn't find .dynsym.*",
            'ltrace -f "$@"', "Couldn't find .dynsym"),
    Failure("ltrace", ["zgrep", "shasum", "which"], "tool-error:PATH is not an ELF file",
            'ltrace -f "$@"', "is not an ELF file"),
    # Rust makes no call through the PLT. The calls of a static PIE are listed with no names.
    Failure("ltrace", ["ripgrep", "ldconfig"], "bad-report:lacks-calls",
            'ltrace -f -o calls "$@" >/dev/null; tail -n 1 calls; echo "named calls: $(grep -c "[a-z](" calls)"',
            r"exited \(status 0\).*\nnamed calls: 0"),
]


def failure_of(program, tool):
    return next((each for each in FAILURES if each.tool == tool and program.name in each.programs), None)
