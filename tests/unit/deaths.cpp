// Which deaths count against a tool, and which process is named.
#include "judging_table.hpp"

using namespace profcompat;
using namespace profcompat::detail;
using namespace profcompat::detail::kit;

namespace {

Made loses_children(Made made, int count) {
    for (int i = 0; i < count; ++i) {
        made = made.dies("app", Role::program_child, "SIGSEGV", 2 + 0.5 * i);
    }
    return made;
}

Made asked_to_stop(const Made& made) {
    return made.with([](Launch& launch) {
        launch.run.asked_to_stop_at = Seconds(4);
        launch.run.processes.front().asked_to_stop = true;
    });
}

} // namespace

TEST_CASE("a child that was seen only before its exec gets its name from a diagnostic launch") {
    const auto named = [](const std::string& first_seen_as) {
        const Made diagnosed = good().dies("helper", Role::program_child, "SIGABRT");
        return judged(times(3, good().dies(first_seen_as, Role::program_child, "SIGABRT")) +
                          Launches{diagnosed.diagnostic(Question::stack)},
                      healthy_control(), cell_rules())
            .signature;
    };
    CHECK(named("app") == "tool:crash:SIGABRT:helper");
    CHECK(named("other") == "tool:crash:SIGABRT:other");
}

TEST_CASE("a tool that dies of its program's signal to pass it on has not crashed") {
    const auto launcher = [](const Made& made, const char* signal, bool above_program) {
        // One look finds both gone, and lists the launcher first.
        return made.with([=](Launch& launch) {
            ProcessRecord process{3, "launcher", Role::tool, false, {}, Seconds(5)};
            process.exit = killed_by(signal);
            process.above_program = above_program;
            launch.run.processes.insert(launch.run.processes.begin(), process);
        });
    };
    const Made stopped = asked_to_stop(segfaults());
    const Made dies_too = stopped.tool(killed_by("SIGSEGV"));
    check({
        {"a launcher", times(3, launcher(segfaults(), "SIGSEGV", true)),
         "tool:crash:SIGSEGV:app regression"},
        {"with another signal", times(3, launcher(segfaults(), "SIGABRT", true)),
         "tool:crash:SIGABRT:launcher regression +crash"},
        {"a helper beside the program", times(3, launcher(segfaults(), "SIGSEGV", false)),
         "tool:crash:SIGSEGV:launcher regression +crash"},
        {"after a good end", times(3, launcher(good(), "SIGSEGV", true)),
         "tool:crash:SIGSEGV:launcher regression"},
        {"after the harness's own signal", {launcher(stopped, "SIGSEGV", true)}, "pass ok"},
        {"the same, by the tool itself", {dies_too}, "pass ok"},
        {"the same, where only a diagnostic launch sees the program's end",
         {dies_too.program(std::nullopt), dies_too.diagnostic(Question::exit)},
         "pass ok"},
    });
}

TEST_CASE("a program that dies of its child's signal names the child, seen or not") {
    // One look finds both gone.
    const Made both = segfaults().dies("worker", Role::program_child, "SIGSEGV", 5);
    const Launches diagnosed{both.stack({"app"}).diagnostic(Question::stack)};
    for (const Made& attempt : {segfaults(), loses_children(segfaults(), 1), both}) {
        CHECK(judged(times(3, attempt) + diagnosed).signature == "tool:crash:SIGSEGV:worker");
    }
}

TEST_CASE("a child's crash has the child's stack, also where no scan saw the program") {
    // The tool becomes the program, which then dies of its child's signal.
    const Made program = segfaults().with([](Launch& launch) {
        launch.run.processes.pop_back();
        launch.run.processes.front().root = true;
    });
    const Made unrecognised = program.with([](Launch& launch) {
        launch.run.processes.front().role = Role::tool;
        launch.run.program_loaded = false;
    });
    const Made both =
        program.stack({"app"})
            .dies("worker", Role::program_child, "SIGSEGV")
            .with([](Launch& launch) {
                launch.run.processes.back().crash_stack.emplace().frames = {{"worker", 0, "work"}};
            });
    for (const Made& attempt : {program, unrecognised}) {
        CHECK(judged(times(3, attempt) + Launches{both.diagnostic(Question::exit)}).signature ==
              "tool:crash:SIGSEGV:worker:work");
    }
}

TEST_CASE("a child that is found gone with its parent died while the workload ran") {
    const auto phase = [](double at) {
        return judged(times(3, good().dies("worker", Role::program_child, "SIGSEGV", at))).phase;
    };
    CHECK(phase(5.001) == Phase::workload);
    CHECK(phase(6) == Phase::finalize);
}

TEST_CASE("a death in the control excuses one death, and no more") {
    const Made loses_one = loses_children(Made::control(), 1);
    const Made loses_two = loses_children(Made::control(), 2);
    const Launches two = times(3, loses_children(good(), 2));
    check({
        {"as many", {loses_children(good(), 1)}, "pass ok", healthy_control(loses_one)},
        {"one more", two, "tool:crash:SIGSEGV:app regression", healthy_control(loses_one)},
        {"scans of the control missed one", two, "pass ok",
         times(20, loses_one) + Launches{loses_two.diagnostic(Question::control, {})}},
        {"a control that cannot be traced", two, "pass ok",
         times(20, loses_one) +
             Launches{loses_one.program(status(1)).diagnostic(Question::control, {})}},
        {"a program that goes on until it is stopped",
         {asked_to_stop(loses_children(good(), 2))},
         "pass ok",
         healthy_control(asked_to_stop(loses_one))},
    });
    CHECK(contains(judged(two, healthy_control(loses_one)).reason, "fewer processes die so"));
}

TEST_CASE("a child's name counts only if it is the same in each launch of the control") {
    const auto control_loses = [](const char* first, const char* second) {
        const auto loses = [](const char* name) {
            return Made::control().dies(name, Role::program_child, "SIGABRT");
        };
        return Launches{loses(first)} + healthy_control(loses(second));
    };
    const Made loses = good().dies("probe.c", Role::program_child, "SIGABRT");
    check({
        {"temporary names", {loses}, "pass ok", control_loses("probe.a", "probe.b")},
        {"one death more", times(3, loses.dies("helper", Role::program_child, "SIGABRT", 3)),
         "tool:crash:SIGABRT:helper regression", control_loses("probe.a", "probe.b")},
        {"one name", times(3, loses), "tool:crash:SIGABRT:probe.c regression",
         control_loses("probe.a", "probe.a")},
        {"one name, and once none", times(3, loses), "tool:crash:SIGABRT:probe.c regression",
         control_loses("app", "probe.a")},
    });
}

TEST_CASE("a program that only the second request ends has hung, unless it is slow to stop") {
    const auto stops_in = [](double seconds) {
        return healthy_control(asked_to_stop(Made::control()).with([=](Launch& launch) {
            launch.run.wall = Seconds(4 + seconds);
        }));
    };
    const auto asked_twice = [](const Made& made, double ended) {
        return asked_to_stop(made).with([=](Launch& launch) {
            launch.run.asked_again_at = Seconds(34);
            launch.run.processes.front().ended = launch.run.wall = Seconds(ended);
        });
    };
    const Made interrupted = good().program(killed_by("SIGINT"));
    const Made stuck = asked_twice(interrupted, 34);
    const Launches asked_twice_too =
        healthy_control(asked_to_stop(Made::control()).with([](Launch& launch) {
            launch.run.asked_again_at = Seconds(5);
        }));
    check({
        {"stuck", times(3, stuck), "tool:hang:deaf regression", stops_in(0.01)},
        {"it handles the second request", times(3, asked_twice(good(), 34.1)),
         "tool:hang:deaf regression", stops_in(0.01)},
        {"it ends in its own time", {asked_twice(good(), 38)}, "pass ok", stops_in(0.01)},
        {"a control that takes a while", times(3, stuck), "tool:hang:deaf regression", stops_in(4)},
        {"a control that is asked twice too", {stuck}, "pass ok", asked_twice_too},
        {"a SIGINT that is not the harness's",
         {asked_to_stop(interrupted)},
         "pass ok",
         stops_in(0.01)},
    });
    JudgingRules by_other_signal = cell_rules();
    by_other_signal.stops_otherwise = true;
    check({{"stuck", {stuck}, "pass ok", stops_in(0.01)},
           {"a crash", {asked_to_stop(segfaults())}, "pass ok", stops_in(0.01)}},
          by_other_signal);
}

TEST_CASE("only libraries are waited for before run_for begins") {
    ControlProfile normal;
    normal.learn(asked_to_stop(Made::control()).with([](Launch& launch) {
        launch.run.libraries = {"/etc/ld.so.cache", "/lib/libc.so.6", "/lib/libLLVM-15.so",
                                "/dev/zero", "C:/OPENGL32.DLL"};
    }));
    CHECK(normal.working_libraries ==
          std::set<std::string>{"libc.so.6", "libLLVM-15.so", "OPENGL32.DLL"});
}

TEST_CASE("a program has as long to stop as its slowed control would need") {
    JudgingRules rules = cell_rules();
    rules.slowdown = 10;
    ControlProfile normal;
    normal.lasts = true;
    CHECK(limits_for(rules, &normal).time_to_stop == Seconds(30));
    normal.time_to_stop = Seconds(4);
    CHECK(limits_for(rules, &normal).time_to_stop == Seconds(80));
    normal.needs_second_request = true;
    CHECK(!limits_for(rules, &normal).time_to_stop);
}

TEST_CASE("a program that may still be starting has the time to finish that before it stops") {
    JudgingRules rules = cell_rules();
    rules.slowdown = 10;
    rules.run_for = Seconds(2);
    ControlProfile normal;
    normal.lasts = true;
    CHECK(limits_for(rules, &normal).time_to_stop == Seconds(40));
    rules.slowdown = 100;
    CHECK(limits_for(rules, &normal).time_to_stop == Seconds(120));
    CHECK(limits_for(rules, &normal).timeout == Seconds(120 + 120 + 15 + 2));
    rules.limits.timeout = Seconds(100);
    CHECK(limits_for(rules, &normal).time_to_stop == Seconds(50));
}

TEST_CASE("a program that stops less cleanly than its control passes with a warning") {
    const auto warns = [](const ExitStatus& in_cell, const ExitStatus& in_control) {
        const Result result =
            judged({asked_to_stop(good().program(in_cell))},
                   healthy_control(asked_to_stop(Made::control().program(in_control))));
        CHECK(result.outcome == Outcome::pass);
        return contains(join(result.notes, "\n"), "but exits cleanly in the control");
    };
    CHECK(warns(killed_by("SIGTERM"), status(0)));
    CHECK(warns(status(3), status(0)));
    CHECK_FALSE(warns(status(0), status(0)));
    CHECK_FALSE(warns(killed_by("SIGTERM"), killed_by("SIGTERM")));
}

TEST_CASE("a crash on the request to stop counts where the control stops cleanly") {
    const Made stops = asked_to_stop(Made::control());
    const Made crashes = asked_to_stop(segfaults());
    const Launches clean = healthy_control(stops);
    check({
        {"only under the tool", times(3, crashes), "tool:crash:SIGSEGV:app regression", clean},
        {"once in the control too", times(3, crashes), "pass ok",
         clean + Launches{stops.program(killed_by("SIGABRT"))}},
        {"a control that has to be killed", times(3, crashes), "pass ok",
         healthy_control(stops.program(killed_by("SIGKILL")))},
        {"by the signal itself", {crashes.program(killed_by("SIGTERM"))}, "pass ok", clean},
        {"a stack is no proof",
         {crashes, crashes.stack({"libtool.so", "app"}).diagnostic(Question::stack)},
         "tool:crash:SIGSEGV:libtool.so:f unjudged",
         clean},
    });
    CHECK(contains(judged(times(3, crashes), clean).reason, "once it was asked to stop"));
}
