#pragma once

#include <profcompat/judge/diagnoses.hpp>

#include <profcompat/judge/blame.hpp>

#include <algorithm>

namespace profcompat::detail {

PROFCOMPAT_INLINE std::vector<Diagnosis> ways_to_diagnose(const JudgingRules& rules,
                                                          bool of_reader) {
    std::vector<Diagnosis> ways;
    if (rules.can_trace || of_reader) {
        ways.push_back(Diagnosis::trace);
    }
    if (rules.has_witness) {
        ways.push_back(Diagnosis::witness);
    }
    return ways;
}

PROFCOMPAT_INLINE bool ended_alike(const Observation& judged, const Observation& diagnostic) {
    const auto ending = [](const Observation& run) {
        const ProcessRecord* root = run.root();
        return root != nullptr && root->exit ? root->exit->describe() : "";
    };
    return ending(judged) == ending(diagnostic) && judged.stop == diagnostic.stop &&
           judged.probe.returned == diagnostic.probe.returned &&
           judged.probe.verdict == diagnostic.probe.verdict;
}

inline bool has_report(const Launch& launch) {
    return !launch.tools.empty() && launch.tools.back().report_size > Bytes{};
}

PROFCOMPAT_INLINE bool has_same_signs(const Launch& judged, const Launch& diagnostic) {
    std::set<std::string> lines;
    for (const Message& message : diagnostic.messages) {
        lines.insert(steady_text(message.line));
    }
    return (has_report(judged) || !has_report(diagnostic)) &&
           std::all_of(judged.messages.begin(), judged.messages.end(), [&](const Message& message) {
               return lines.contains(steady_text(message.line));
           });
}

/// The process of the judged run whose end this one's explains.
inline ProcessRecord* counterpart_of(const ProcessRecord& seen, Observation& judged) {
    // On Windows, a crash reporter that had attached before the harness ended it leaves this.
    constexpr auto debugger_gone = static_cast<int>(0xc0000354);
    for (ProcessRecord& process : judged.processes) {
        const bool unknown = seen.role == Role::program && process.role == Role::program &&
                             process.ended && !process.exit;
        const bool doubtful =
            process.exit && process.exit->doubtful && !process.asked_to_stop && seen.exit->fault &&
            process.name == seen.name && process.role == seen.role && process.root == seen.root &&
            (process.exit->code == seen.exit->code || process.exit->code == debugger_gone);
        // A process of the tool's may become the program, and end, between two looks.
        const bool became_it =
            seen.role == Role::program && !judged.saw_program() && process.exit &&
            process.root == seen.root &&
            (process.root || (seen.exit->fault && process.exit->signal == seen.exit->signal));
        if (unknown || doubtful || became_it) {
            return &process;
        }
    }
    return nullptr;
}

PROFCOMPAT_INLINE Observation with_exits_of(const Observation& diagnostic, Observation judged) {
    const bool saw_program = judged.saw_program();
    for (ProcessRecord seen : diagnostic.processes) {
        if (!seen.exit) {
            continue;
        }
        // A script passes its child's crash on as 128 + N.
        const bool passed_on =
            seen.exit->fault && seen.role != Role::program &&
            std::any_of(judged.processes.begin(), judged.processes.end(),
                        [&](const ProcessRecord& process) {
                            return process.exit && process.exit->fault_in_code == seen.exit->signal;
                        });
        if (ProcessRecord* process = counterpart_of(seen, judged)) {
            process->role = seen.role;
            process->exit = seen.exit;
            process->crash_stack = seen.crash_stack;
        } else if (passed_on || (seen.role == Role::program && !saw_program)) {
            seen.root = false;
            seen.started = std::min(seen.started, judged.wall);
            seen.ended = std::min(seen.ended.value_or(judged.wall), judged.wall);
            judged.processes.push_back(std::move(seen));
        }
    }
    judged.program_loaded = judged.program_loaded || diagnostic.program_loaded;
    judged.traced = diagnostic.traced;
    return judged;
}

PROFCOMPAT_INLINE void Diagnoses::add(const Evidence& evidence, std::size_t launch,
                                      const ControlProfile& normal) {
    const Launch& made = evidence.launches[launch];
    const Observation& run = made.run;
    program_is_recognised = program_is_recognised || (run.program_loaded && run.saw_program());
    if (made.step.purpose != Purpose::diagnostic || made.interrupted) {
        return;
    }
    launches.push_back(launch);
    const std::vector<Problem> problems = problems_in(made, run, evidence.rules, normal);
    for (const Problem& problem : problems) {
        if (problem.cause != Cause::crash) {
            continue;
        }
        const auto child =
            std::find_if(crashes_.begin(), crashes_.end(), [&](const Crash& earlier) {
                return earlier.launch == launch && earlier.problem.role == Role::program_child &&
                       earlier.problem.signal == problem.signal;
            });
        if (problem.role == Role::program && child != crashes_.end()) {
            child->passed_on = true;
        } else {
            crashes_.push_back({launch, problem, &problem == &problems.front()});
        }
    }
    if (!made.step.reader) {
        const bool bad = std::any_of(
            run.processes.begin(), run.processes.end(), [](const ProcessRecord& process) {
                return process.role == Role::program && process.exit && !process.exit->clean();
            });
        Exits& exits = exits_[made.step.diagnosis];
        ++(bad ? exits.bad : run.saw_program_exit() ? exits.clean : exits.unseen);
    }
}

PROFCOMPAT_INLINE std::vector<const Diagnoses::Crash*>
Diagnoses::crashes_like(const Problem& crash, const std::string& program) const {
    std::vector<const Crash*> found;
    for (const Crash& other : crashes_) {
        const Problem& seen = other.problem;
        // A child that was seen only before its exec has the program's name.
        const bool unnamed_child = crash.role == Role::program_child && seen.role == crash.role &&
                                   is_same_name(crash.process, program);
        // A tool that dies of its program's signal may be all that the attempt showed.
        const bool same_process = unnamed_child || is_same_name(seen.process, crash.process) ||
                                  (!crash.role && seen.process == program) ||
                                  (other.passed_on && crash.process == program);
        // Another process's phase is a race with the program, and says nothing.
        const bool same_phase =
            crash.role == Role::program && crash.phase && seen.phase
                ? seen.phase == crash.phase
                : (seen.phase == Phase::reopen) == (crash.phase == Phase::reopen);
        if (same_process && same_phase && seen.signal == crash.signal) {
            found.push_back(&other);
        }
    }
    const auto telling = std::find_if(found.begin(), found.end(), [](const Crash* other) {
        return other->problem.stack && !blame(*other->problem.stack).module.empty();
    });
    std::rotate(found.begin(), telling, found.end());
    return found;
}

PROFCOMPAT_INLINE std::vector<std::size_t>
Diagnoses::launches_like(const Launch& judged, const Evidence& evidence) const {
    std::vector<std::size_t> found;
    for (const std::size_t index : launches) {
        const Launch& other = evidence.launches[index];
        if (!other.step.reader && ended_alike(judged.run, other.run) &&
            has_report(judged) == has_report(other) &&
            judged.messages.empty() == other.messages.empty()) {
            found.push_back(index);
        }
    }
    return found;
}

PROFCOMPAT_INLINE const Diagnoses::Crash* Diagnoses::first_crash_in(std::size_t launch) const {
    const auto found = std::find_if(crashes_.begin(), crashes_.end(), [&](const Crash& crash) {
        return crash.launch == launch && crash.came_first && crash.problem.role == Role::tool;
    });
    return found == crashes_.end() ? nullptr : &*found;
}

PROFCOMPAT_INLINE bool Diagnoses::shows_crash(std::size_t launch) const {
    return std::any_of(crashes_.begin(), crashes_.end(),
                       [&](const Crash& crash) { return crash.launch == launch; });
}

PROFCOMPAT_INLINE Diagnoses::Exits Diagnoses::exits(Diagnosis way) const {
    return exits_.contains(way) ? exits_.at(way) : Exits{};
}

PROFCOMPAT_INLINE bool Diagnoses::tracing_harms() const {
    const Exits traced = exits(Diagnosis::trace);
    const Exits witnessed = exits(Diagnosis::witness);
    return traced.bad >= 2 && traced.clean == 0 && witnessed.clean >= 2 && witnessed.bad == 0;
}

} // namespace profcompat::detail
