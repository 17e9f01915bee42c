// One launch as the rules look at it, with the list of problems that they add to.
#pragma once

#include <profcompat/judge/control_profile.hpp>
#include <profcompat/judge/problem.hpp>

#include <algorithm>
#include <list>

namespace profcompat::detail {

/// A line and a death that come within this time are one event.
inline constexpr Seconds together{0.25};

struct LaunchView {
    const Launch& launch;
    const Observation& run;
    const JudgingRules& rules;
    const ControlProfile& normal;
    std::list<Problem> found;

    /// It runs a reader or a GUI.
    bool reopens() const {
        return launch.step.reader.has_value();
    }

    Problem& add(Seconds at, Cause cause, Dictionary facts = {}) {
        return found.emplace_back(
            Problem{cause, phase_at(at), std::move(facts), at, run.probe.step});
    }

    /// A process of the program whose end was its own, and that passes the test.
    template <class Test>
    const ProcessRecord* find_program(const Test& test) const {
        const auto program = std::find_if(
            run.processes.begin(), run.processes.end(), [&](const ProcessRecord& process) {
                return process.role == Role::program && process.exit && !process.asked_to_stop &&
                       !run.probe.may_die.contains(process.pid) && test(*process.exit);
            });
        return program == run.processes.end() ? nullptr : &*program;
    }

    /// It died only to pass on the program's signal, which a script gives as 128 + N.
    bool echoes_program(const ProcessRecord& process) const {
        return process.may_pass_signal_on() && process.exit && process.exit->fault &&
               std::any_of(run.processes.begin(), run.processes.end(),
                           [&](const ProcessRecord& other) {
                               return other.role == Role::program && other.exit &&
                                      (other.exit->signal == process.exit->signal ||
                                       other.exit->fault_in_code == process.exit->signal);
                           });
    }

    /// A workload that has not begun has had no children, and has not failed.
    bool never_began() const {
        const Observation& own = launch.run; // Without what another launch has added.
        return (own.traced && !own.program_loaded) || (normal.uses_probe && !own.probe.started);
    }

    /// Whether the program may have started this process, which looks like the tool's.
    bool is_doubtful_orphan(const ProcessRecord& process) const {
        const std::vector<ProcessRecord>& seen = launch.run.processes;
        return process.role == Role::tool && process.orphan && !reopens() && !never_began() &&
               (!launch.run.saw_program() ||
                std::any_of(seen.begin(), seen.end(), [&](const ProcessRecord& other) {
                    return other.role == Role::program && other.started <= process.started;
                }));
    }

    bool is_listed(const Words& globs, const std::string& name) const {
        return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
            // On Windows a name has no ".exe", and no letter case.
            return rules.windows ? glob_match(lower(glob), lower(name)) ||
                                       glob_match(lower(glob), lower(name) + ".exe")
                                 : glob_match(glob, name) || is_cut_name(name, glob);
        });
    }

    /// `subject` is the process to which something happened at that time.
    std::optional<Phase> phase_at(Seconds at, const ProcessRecord* subject = nullptr) const {
        const ProbeReport& probe = run.probe;
        if (reopens()) {
            return Phase::reopen;
        }
        if (probe.started) {
            const bool early = !probe.steps.empty() && at < probe.steps.front().second &&
                               subject != nullptr && subject->role == Role::tool;
            return probe.returned && at + Seconds(0.05) >= probe.verdict_at ? Phase::finalize
                   : early                                                  ? Phase::launch
                                                                            : Phase::workload;
        }
        if (normal.uses_probe || !run.launch_error.empty() ||
            (run.traced && !run.program_loaded && !rules.is_control())) {
            return Phase::launch;
        }
        if (!run.saw_program()) { // It may have come and gone between two scans.
            return std::nullopt;
        }
        // One look may find a child gone, and the program that waited for it too.
        const bool of_child = subject != nullptr && subject->role == Role::program_child;
        const Seconds earliest = of_child ? at - together : at;
        bool begun = false;
        for (const ProcessRecord& process : run.processes) {
            if (process.role == Role::program && process.started <= at) {
                if (&process == subject || !process.ended || *process.ended > earliest) {
                    return Phase::workload;
                }
                begun = true;
            }
        }
        return begun ? Phase::finalize : Phase::launch;
    }
};

/// Each adds the problems of one kind. The last two come last, since they look at the rest.
void add_death_problems(LaunchView& view);
void add_limit_problems(LaunchView& view);
void add_exit_problems(LaunchView& view);
void add_capture_problems(LaunchView& view);

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/judge/impl/capture_problems_inl.hpp>
#include <profcompat/judge/impl/death_problems_inl.hpp>
#include <profcompat/judge/impl/exit_problems_inl.hpp>
#include <profcompat/judge/impl/limit_problems_inl.hpp>
#endif
