// What exit statuses say. They follow from most other failures, so they speak only where nothing
// before them has.
#pragma once

#include <profcompat/judge/launch_view.hpp>

namespace profcompat::detail {

/// Whether something that was found would make a process exit badly at that time.
inline bool is_exit_explained(const LaunchView& view, Seconds at) {
    return std::any_of(view.found.begin(), view.found.end(), [&](const Problem& problem) {
        const Outcome outcome = entry_of(problem.cause).outcome;
        if (problem.cause == Cause::error_line) {
            return problem.at <= at + 2 * together;
        }
        return outcome == Outcome::crash || outcome == Outcome::wrong_result ||
               outcome == Outcome::tool_error || outcome == Outcome::incomplete ||
               outcome == Outcome::memory_blowup || problem.cause == Cause::workload_skips ||
               problem.cause == Cause::exit_replaced;
    });
}

inline Problem& add_exit(LaunchView& view, Seconds at, Cause cause, const ExitStatus& exit) {
    Problem& problem =
        view.add(at, cause,
                 {{"status", exit.signal.empty() ? "exit-" + exit.code_text() : exit.signal},
                  {"ended", exit.describe()}});
    problem.last_line = view.launch.last_line;
    return problem;
}

/// The setting that a program which fails by itself most likely lacks.
inline std::string remedy_for_exit(const ExitStatus& exit, const std::string& log) {
    static const Pattern terminal(R"(\b(?:tty|terminal|term|ioctl)\b)");
    static const Pattern leftover(R"(\bexists\b|overwrit|already)");
    const std::string end = lower(log.substr(log.size() - std::min<std::size_t>(log.size(), 500)));
    const std::string needs_terminal = "if it needs a terminal, set terminal = true (--terminal)";
    return terminal.matches(end) ? needs_terminal
           : leftover.matches(end)
               ? leftovers_remedy
               : "if that is its status when all is well, set exit_status = " + exit.code_text() +
                     " (--exit-status " + exit.code_text() + ")" +
                     (trim(end).empty() ? "; " + needs_terminal : "");
}

inline void add_program_exit(LaunchView& view, const ProcessRecord& program, Seconds at) {
    const ExitStatus& exit = *program.exit;
    const std::optional<Phase> phase = view.phase_at(at, &program);
    const bool under_tool = !view.rules.is_control();
    const Cause cause = under_tool && phase == Phase::launch ? Cause::tool_exit_before_start
                        : !exit.signal.empty()               ? Cause::program_killed
                        : !exit.fault_in_code.empty()        ? Cause::program_exit_as_of_crash
                                                             : Cause::program_exit;
    Problem& problem = add_exit(view, at, cause, exit);
    problem.phase = phase;
    if (cause != Cause::tool_exit_before_start) {
        quote_program(problem, view.launch);
    }
    if (!under_tool && !view.rules.catalog && cause == Cause::program_exit) {
        problem.facts["remedy"] = remedy_for_exit(exit, view.run.log);
    }
}

/// After `run_for`, a tool may exit as it likes with the news that its program was killed.
inline bool passes_on_our_signal(const Observation& run, const ProcessRecord& root) {
    const ExitStatus& exit = *root.exit;
    if (!exit.signal.empty() && !has_word({"SIGTERM", "SIGINT"}, exit.signal) &&
        !root.asked_to_stop) {
        return run.asked_to_stop_at && had_to_be_killed(run);
    }
    return run.asked_to_stop_at &&
           (exit.fault_in_code.empty() || root.asked_to_stop || !run.saw_program_exit() ||
            std::any_of(run.processes.begin(), run.processes.end(),
                        [](const ProcessRecord& process) {
                            return process.asked_to_stop && process.exit && process.exit->fault;
                        }));
}

/// A tool that ends its program may pass that program's status on. Of a workload that ends itself
/// with a signal, each tool tells in its own way.
inline bool passes_on_its_signal(const LaunchView& view, const ProcessRecord& root) {
    const ExitStatus& exit = *root.exit;
    return exit.fault_in_code.empty() &&
           (view.run.probe.ends_by_signal ||
            (view.rules.ends_program && exit.signal.empty() && exit.code > 128 && exit.code < 160));
}

/// The first process is not the program, and its bad exit is not merely news of the program's end.
inline bool failed_by_itself(const LaunchView& view, const ProcessRecord& root) {
    return !root.exit->clean() && root.role != Role::program && !view.echoes_program(root) &&
           !passes_on_our_signal(view.run, root) && !passes_on_its_signal(view, root);
}

inline void add_root_exit(LaunchView& view, const ProcessRecord& root) {
    const Observation& run = view.run;
    const bool program_unseen = !run.saw_program_exit() && !run.traced;
    if (!root.exit->fault_in_code.empty() && !view.rules.hides_exit && program_unseen) {
        view.found.push_back({Cause::crash,
                              run.probe.started ? view.phase_at(run.wall, &root) : std::nullopt,
                              {},
                              run.wall,
                              root.step,
                              view.rules.program,
                              root.exit->fault_in_code});
        return;
    }
    Problem& problem = add_exit(view, run.wall, Cause::tool_exit, *root.exit);
    if (view.rules.is_control()) {
        problem.facts["starter"] = root.name;
    } else if (!program_unseen && !view.normal.has_process(root.name)) {
        problem.role = Role::tool;
    }
}

inline Seconds program_life(const Observation& run) {
    Seconds longest = run.saw_program() ? Seconds(0) : run.wall;
    for (const ProcessRecord& process : run.processes) {
        if (process.role == Role::program) {
            longest = std::max(longest, process.ended.value_or(run.wall) - process.started);
        }
    }
    return longest;
}

/// All exited with 0, which does not show that the workload did its work.
inline void add_clean_exit(LaunchView& view) {
    const Observation& run = view.run;
    const ProbeReport& probe = run.probe;
    const bool cut_short = run.asked_to_stop_at || view.rules.ends_program;
    const auto add = [&](Cause cause) -> Problem& {
        Problem& problem = view.add(run.wall, cause);
        problem.last_line = view.launch.last_line;
        return problem;
    };
    if (probe.started) {
        if (probe.verdict == ProbeReport::Verdict::none && !cut_short) {
            quote_program(add(Cause::no_verdict), view.launch);
        }
    } else if (!view.rules.is_control() && !run.saw_program() && !run.program_loaded &&
               (view.normal.uses_probe || run.traced)) {
        add(Cause::never_started);
    } else if (view.normal.uses_probe) {
        add(Cause::never_reached_start);
    } else if (const Seconds due = view.rules.run_for.value_or(Seconds(0));
               view.normal.lasts && !cut_short && program_life(run) < due * 0.75) {
        view.add(run.wall, Cause::ended_early,
                 {{"time", to_string(program_life(run))}, {"normal", to_string(due)}});
    }
}

PROFCOMPAT_INLINE void add_exit_problems(LaunchView& view) {
    const Observation& run = view.run;
    const ProcessRecord* root = run.root();
    const ProcessRecord* failed =
        view.find_program([](const ExitStatus& exit) { return !exit.clean(); });
    // On Windows, whoever ends a process chooses its exit status.
    const bool ended_by_tool =
        failed != nullptr && view.rules.ends_program &&
        (view.rules.windows || !failed->exit->signal.empty() || failed->exit->code > 128);
    if (failed != nullptr && !ended_by_tool) {
        if (const Seconds at = failed->ended.value_or(run.wall); !is_exit_explained(view, at)) {
            add_program_exit(view, *failed, at);
        }
    } else if (root == nullptr || !root->exit || is_exit_explained(view, Seconds::max() / 2)) {
        return;
    } else if (failed_by_itself(view, *root)) {
        add_root_exit(view, *root);
    } else if (view.found.empty()) {
        add_clean_exit(view);
    }
}

} // namespace profcompat::detail
