// Processes that crashed, or that the system ended.
#pragma once

#include <profcompat/judge/launch_view.hpp>

namespace profcompat::detail {

/// The workload has declared this death, or it may be the harness's doing.
inline bool is_allowed_death(const LaunchView& view, const ProcessRecord& process) {
    const ProbeReport& probe = view.run.probe;
    const bool is_program = process.role == Role::program;
    // A workload that ends itself with a signal does not thereby excuse a crash on its way out.
    const bool declared =
        probe.may_die.contains(process.pid) && !(probe.ends_by_signal && is_program);
    const bool owes_clean_stop = is_program && view.normal.stops_when_asked() &&
                                 !view.normal.crashes_on_stop && !view.rules.stops_otherwise;
    const bool stopped = process.asked_to_stop && !(owes_clean_stop && process.exit->fault);
    return stopped || declared || view.is_listed(view.rules.may_die, process.name);
}

/// A process beside the program has died, as one like it does in the control.
inline bool is_normal_death(const LaunchView& view, const ProcessRecord& process) {
    const Observation& run = view.run;
    if (process.role == Role::program || process.root) {
        return false;
    }
    if (view.rules.is_control() && !view.reopens()) {
        return run.succeeded() || run.asked_to_stop_at;
    }
    const NormalDeaths& normal = view.normal.deaths_by(process.exit->signal);
    if (is_unnamed_child(run, process) ||
        (process.role == Role::program_child && normal.names_vary())) {
        return !normal.names.empty();
    }
    return std::any_of(normal.names.begin(), normal.names.end(),
                       [&](const std::string& name) { return is_same_name(name, process.name); });
}

/// With this child, more have died of its signal than in any launch of the control. Names cannot
/// tell that: two children may have the same.
inline bool is_one_death_too_many(const LaunchView& view, const ProcessRecord& child) {
    const std::optional<int> allowed = view.normal.deaths_allowed(child.exit->signal);
    // What another launch has added may be the same deaths again.
    const std::vector<ProcessRecord>& seen = view.launch.run.processes;
    const auto died_so_far = [&](const ProcessRecord& other) {
        return other.role == Role::program_child && other.exit &&
               other.exit->signal == child.exit->signal && other.ended <= child.ended &&
               !is_allowed_death(view, other);
    };
    return !view.rules.is_control() && child.role == Role::program_child && allowed &&
           std::count_if(seen.begin(), seen.end(), died_so_far) > *allowed;
}

/// Nothing if a process that looks like the tool's may be the program, or may speak for it.
inline std::optional<Role> certain_role(const LaunchView& view, const ProcessRecord& process) {
    const Observation& run = view.run;
    const Observation& own = view.launch.run; // Without what another launch has added.
    if (process.role != Role::tool) {
        return process.role;
    }
    const bool never_began = view.never_began();
    // Any process can become the program, and die, between two looks.
    const bool may_be_program = !own.saw_program() && !never_began;
    const bool program_outlived_it =
        std::any_of(run.processes.begin(), run.processes.end(), [&](const ProcessRecord& other) {
            return other.role == Role::program && !other.ended;
        });
    const bool may_echo = process.may_pass_signal_on() && !run.saw_program_exit() &&
                          !program_outlived_it && !never_began;
    // A workload that has come to its end and passed has not crashed.
    const bool program_passed =
        own.probe.returned && own.probe.verdict == ProbeReport::Verdict::passed;
    return ((may_be_program || may_echo) && !program_passed) ||
                   view.normal.has_process(process.name)
               ? std::nullopt
               : std::optional(Role::tool);
}

PROFCOMPAT_INLINE void add_death_problems(LaunchView& view) {
    const Observation& run = view.run;
    for (const ProcessRecord& process : run.processes) {
        if (!process.exit || is_allowed_death(view, process)) {
            continue;
        }
        const bool is_normal = is_normal_death(view, process);
        if (is_normal && !is_one_death_too_many(view, process)) {
            continue;
        }
        const std::string& signal = process.exit->signal;
        const bool is_program = process.role == Role::program;
        const Seconds at = process.ended.value_or(run.wall);
        if (process.exit->fault && !view.echoes_program(process)) {
            view.found.push_back({Cause::crash,
                                  view.phase_at(at, &process),
                                  {},
                                  at,
                                  process.step,
                                  is_program && !view.reopens() ? view.rules.program : process.name,
                                  signal,
                                  process.crash_stack,
                                  "",
                                  certain_role(view, process),
                                  view.is_doubtful_orphan(process)});
            Problem& crash = view.found.back();
            crash.after_stop = process.asked_to_stop;
            if (is_normal) {
                crash.facts["too_many"] = ", and fewer processes die so in the control";
            }
        } else if (signal == "SIGKILL" && run.system_killed_for_memory &&
                   (is_program || !run.succeeded())) {
            view.add(at, Cause::killed_for_memory).process = process.name;
        } else if (signal == "SIGXFSZ" || signal == "SIGXCPU") {
            const bool size = signal == "SIGXFSZ";
            Problem& problem = view.add(
                at - together, Cause::inherited_limit,
                {{"limit", size ? "a file's size" : "CPU time"}, {"flag", size ? "-f" : "-t"}});
            problem.process = process.name;
            problem.signal = signal;
        }
    }
}

} // namespace profcompat::detail
