// What a cell's diagnostic launches showed. Such a launch only adds an exit status or a stack to
// an attempt that ended in the same way. What else happens in it is not the tool's fault.
#pragma once

#include <profcompat/judge/launch_problems.hpp>

namespace profcompat::detail {

/// The kinds of diagnosis that can work, the best first. Readers can always be traced.
std::vector<Diagnosis> ways_to_diagnose(const JudgingRules& rules, bool of_reader);

/// Whether a diagnostic launch can speak for a judged one.
bool ended_alike(const Observation& judged, const Observation& diagnostic);

/// Whether it also has the judged one's lines, and lacks the report if that one does.
bool has_same_signs(const Launch& judged, const Launch& diagnostic);

/// The judged run, with the exits that it missed and the diagnostic one saw.
Observation with_exits_of(const Observation& diagnostic, Observation judged);

class Diagnoses {
public:
    struct Crash {
        std::size_t launch;
        Problem problem;
        bool came_first;
        /// It is a child's, and the program then died of the same signal, as `timeout` does.
        bool passed_on = false;
    };
    /// How often one kind of diagnosis saw each kind of end of the program.
    struct Exits {
        int clean = 0;
        int bad = 0;
        int unseen = 0;
    };

    /// Takes in any launch of the cell.
    void add(const Evidence& evidence, std::size_t launch, const ControlProfile& normal);

    /// The crashes of that process by that signal, those with a module to blame first.
    std::vector<const Crash*> crashes_like(const Problem& crash, const std::string& program) const;

    /// The launches that were diagnosed and ended as this one did, reports and lines too.
    std::vector<std::size_t> launches_like(const Launch& judged, const Evidence& evidence) const;
    /// The crash of a process beside the program with which a launch began to go wrong.
    const Crash* first_crash_in(std::size_t launch) const;
    bool shows_crash(std::size_t launch) const;

    Exits exits(Diagnosis way) const;
    /// The program fails whenever it is traced under this tool, and never otherwise.
    bool tracing_harms() const;

    std::vector<std::size_t> launches;
    /// Some launch of any kind has shown the program under this tool, so its absence means
    /// something.
    bool program_is_recognised = false;

private:
    std::vector<Crash> crashes_;
    std::map<Diagnosis, Exits> exits_;
};

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/judge/impl/diagnoses_inl.hpp>
#endif
