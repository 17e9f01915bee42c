// What a supervised run records, with real processes.
#include <profcompat/probe.hpp>
#include <profcompat/process/progress_clock.hpp>
#include <profcompat/process/scratch.hpp>
#include <profcompat/process/supervise.hpp>

#include <catch2/catch.hpp>

#include <csignal>
#include <fstream>
#include <thread>

using namespace profcompat;
using namespace profcompat::detail;

namespace {

Supervision shell(const std::string& script) {
    return helper_supervision({"/bin/sh", "-c", script}, Seconds(60));
}

} // namespace

TEST_CASE("stdout and stderr are read apart") {
    Supervision supervision = shell("printf result; echo ==ERROR== >&2");
    std::map<Stream, Words> lines;
    supervision.on_line = [&](std::string_view line, Stream stream, Seconds /*at*/) {
        lines[stream].emplace_back(line);
    };
    CHECK(contains(supervise(supervision).log, "==ERROR==\n"));
    CHECK(lines[Stream::out] == Words{"result"});
    CHECK(lines[Stream::err] == Words{"==ERROR=="});
}

TEST_CASE("a traced run knows whether a tool in the program's process reached the program") {
    const auto loaded = [](const std::string& script) {
        Supervision supervision = shell(script);
        supervision.program_forms = {{"/bin/true"}};
        supervision.root_is_program = true;
        supervision.diagnosis = Diagnosis::trace;
        const Observation seen = supervise(supervision);
        REQUIRE(seen.traced);
        return seen.program_loaded;
    };
    CHECK(loaded("exec /bin/true"));
    CHECK_FALSE(loaded("exit 1"));
    // The dynamic loader maps the program as valgrind does, and stays the process's executable.
    CHECK(loaded("exec $(grep -o -m1 '/.*/ld-linux.*' /proc/self/maps) /bin/true"));
    if (find_program("valgrind")) {
        CHECK(loaded("exec valgrind --tool=none /bin/true"));
        CHECK_FALSE(loaded("exec valgrind --tool=none --no-such-option /bin/true"));
    }
}

TEST_CASE("a process that the harness ends is known as busy or idle") {
    Supervision supervision = shell("sleep 60 & while :; do :; done");
    supervision.limits.timeout = Seconds(1);
    std::map<std::string, bool> busy;
    for (const ProcessRecord& process : supervise(supervision).processes) {
        busy[process.name] = process.busy;
    }
    CHECK(busy == std::map<std::string, bool>{{"sh", true}, {"sleep", false}});
}

TEST_CASE("a death has the step that was reached while the harness was held up") {
    const Scratch scratch;
    Supervision supervision = shell("while :; do :; done");
    supervision.root_is_program = true;
    supervision.scratch = scratch.path();
    supervision.on_scan = [&](const Glimpse& seen) {
        if (seen.program == 0) {
            return;
        }
        probe::Record record{};
        std::ranges::copy(std::string_view("late"), std::begin(record.steps.names[0].text));
        record.step = 1;
        std::ofstream(scratch.path() / "probe", std::ios::in | std::ios::binary)
            .write(reinterpret_cast<const char*>(&record), sizeof record);
        kill(seen.program, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    };
    CHECK(supervise(supervision).processes.at(0).step == "late");
}

TEST_CASE("all of the kernel's lines about GPUs are kept, with the numbers of the processes") {
    const Scratch scratch;
    const fs::path log = scratch.path() / "kernel.log";
    write_file(log, "NVRM: Xid (PCI:0000:01:00): 13, from before\n");
    setenv("PROFCOMPAT_KERNEL_LOG", log.c_str(), 1);
    Supervision supervision = shell(R"(
        sh -c 'echo "NVRM: Xid (PCI:0000:01:00): 31, pid=$$"' >>"$PROFCOMPAT_KERNEL_LOG"
        { echo "eth0: up"; yes "NVRM: Xid (PCI:0000:02:00): 79" | head -99; } >>"$PROFCOMPAT_KERNEL_LOG")");
    supervision.watch_gpu = true;
    supervision.diagnosis = Diagnosis::trace;
    const Observation seen = supervise(supervision);
    unsetenv("PROFCOMPAT_KERNEL_LOG");
    REQUIRE(seen.kernel_gpu_errors.size() == most_kernel_gpu_errors);
    CHECK(seen.kernel_gpu_errors[1].ends_with(": 79"));
    CHECK(seen.pids.contains(std::stoi(split(seen.kernel_gpu_errors[0], '=').back())));
}

TEST_CASE("the work of starting does not make a short hang a spinning one") {
    struct Clock : ProgressClock {
        using ProgressClock::note_load;
    };
    const auto is_busy = [](int busy_ms, int end_ms) {
        Clock clock;
        for (int ms = 0; ms < end_ms; ms += 10) {
            clock.note_load(Seconds(ms / 1000.0), ms < busy_ms ? 1 : 0, false);
        }
        Observation seen;
        clock.report_to(seen, Seconds(end_ms / 1000.0));
        return seen.busy_at_end;
    };
    for (const int end_ms : {200, 800, 1500, 6000}) {
        CHECK(!is_busy(30, end_ms));
        CHECK(is_busy(end_ms, end_ms));
    }
    CHECK(is_busy(5000, 6000));
}

TEST_CASE("a process that has only just started is asked to stop too") {
    for (int i = 0; i < 50; ++i) {
        Supervision supervision = shell("trap : INT; sh -c 'echo ready; exec sleep 60'; exit 0");
        std::atomic<bool> held = true;
        supervision.root_is_program = true;
        supervision.run_for = Seconds(0);
        supervision.held = &held;
        supervision.stop_signal = "INT";
        supervision.on_line = [&](std::string_view /*line*/, Stream /*stream*/, Seconds /*at*/) {
            held = false;
        };
        REQUIRE(supervise(supervision).succeeded());
    }
}
