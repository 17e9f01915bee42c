// What the passing launches of a control showed to be normal for the workload.
#pragma once

#include <profcompat/judge/control_lines.hpp>
#include <profcompat/judge/output_comparison.hpp>

namespace profcompat::detail {

/// The processes that die of one signal in passing launches.
struct NormalDeaths {
    std::set<std::string> names;
    std::set<std::string> named_children; ///< Those that did not have the program's name.
    int most = 0;                         ///< In one launch.

    /// Its children get new names in each launch, as temporary programs do.
    bool names_vary() const {
        return std::ssize(named_children) > most;
    }
    bool operator==(const NormalDeaths&) const = default;
};

struct ControlProfile {
    bool uses_probe = false;
    bool lasts = false;        ///< It ran until it was asked to stop.
    bool ignores_stop = false; ///< It then had to be killed, or nothing saw how it ended.
    bool needs_second_request = false;
    bool crashes_on_stop = false;
    bool exits_badly_on_stop =
        false;              ///< By any signal, or with another status than the normal one.
    Seconds time_to_stop{}; ///< Its longest, from the request to the end of the launch.
    std::optional<Bytes> peak_memory;
    std::string device; ///< The GPU that it said it used, if any.
    Seconds wall{};     ///< Its longest.
    std::optional<Seconds> shortest;
    Seconds silence{};
    std::map<std::string, NormalDeaths> deaths; ///< By signal.
    bool saw_all_deaths = false;     ///< A scan can miss a short life, and a traced launch cannot.
    std::set<int> statuses;          ///< With which its program exited.
    std::set<std::string> processes; ///< Of its launcher and companions.
    Words survivors;
    ControlLines lines;
    ControlOutput output;
    std::optional<Usage> usage;
    int usage_launches = 0; ///< Those made to learn that, whether they passed or not.
    std::set<std::string> working_libraries; ///< Those that it had when it was first stopped.
    std::optional<std::set<std::string>> addresses; ///< Where it listened for its client.
    std::vector<Words> program_forms;
    std::set<std::string> libraries; ///< File names.
    bool knows_all_libraries = false;
    /// For each kind of diagnosis that was tried: whether it passes so. Sanitizers, for one, bear
    /// neither ptrace nor a preloaded library.
    std::map<Diagnosis, bool> bears;

    bool has_process(std::string_view name) const;
    bool stops_when_asked() const;
    /// Whether a launch under these rules has to stop at the first request, as this control does.
    bool expects_prompt_stop(const JudgingRules& rules) const;
    const NormalDeaths& deaths_by(const std::string& signal) const;
    /// Nothing if there is no telling how many processes may rightly die of that signal.
    std::optional<int> deaths_allowed(const std::string& signal) const;
    void learn(const Launch& passed);
    bool operator==(const ControlProfile&) const = default;
};

/// Under an emulator, or when seen only before its exec, a child has the program's name.
bool is_unnamed_child(const Observation& run, const ProcessRecord& process);

/// Whether the program ignored the requests to stop after `run_for`.
bool had_to_be_killed(const Observation& run);

/// How the program ended on being asked to stop, unless that was a clean exit.
const ExitStatus* bad_exit_on_stop(const Observation& run);

/// What the machine must keep free.
Bytes memory_reserve_of(const LimitSpec& given, Bytes available);

/// The limits for one launch. With no profile, it is a launch of the control.
AttemptLimits limits_for(const JudgingRules& rules, const ControlProfile* normal);

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/judge/impl/control_profile_inl.hpp>
#endif
