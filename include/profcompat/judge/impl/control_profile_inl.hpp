#pragma once

#include <profcompat/judge/control_profile.hpp>

#include <profcompat/judge/blame.hpp>

#include <algorithm>

namespace profcompat::detail {

PROFCOMPAT_INLINE bool is_unnamed_child(const Observation& run, const ProcessRecord& process) {
    return process.role == Role::program_child &&
           std::any_of(run.processes.begin(), run.processes.end(), [&](const ProcessRecord& other) {
               return other.role == Role::program && is_same_name(other.name, process.name);
           });
}

PROFCOMPAT_INLINE bool had_to_be_killed(const Observation& run) {
    return std::any_of(run.processes.begin(), run.processes.end(),
                       [](const ProcessRecord& process) {
                           return process.role == Role::program && process.asked_to_stop &&
                                  process.exit && process.exit->signal == "SIGKILL";
                       });
}

PROFCOMPAT_INLINE const ExitStatus* bad_exit_on_stop(const Observation& run) {
    const auto program = std::ranges::find_if(run.processes, [](const ProcessRecord& process) {
        return process.role == Role::program && process.asked_to_stop && process.exit &&
               !process.exit->clean();
    });
    return program == run.processes.end() ? nullptr : &*program->exit;
}

PROFCOMPAT_INLINE bool ControlProfile::has_process(std::string_view name) const {
    return std::any_of(processes.begin(), processes.end(),
                       [&](const std::string& own) { return is_same_name(own, name); });
}

PROFCOMPAT_INLINE bool ControlProfile::stops_when_asked() const {
    return lasts && !ignores_stop;
}

PROFCOMPAT_INLINE bool ControlProfile::expects_prompt_stop(const JudgingRules& rules) const {
    return stops_when_asked() && !needs_second_request && !rules.stops_otherwise;
}

PROFCOMPAT_INLINE const NormalDeaths& ControlProfile::deaths_by(const std::string& signal) const {
    static const NormalDeaths none;
    return deaths.contains(signal) ? deaths.at(signal) : none;
}

PROFCOMPAT_INLINE std::optional<int>
ControlProfile::deaths_allowed(const std::string& signal) const {
    // Until a traced launch has been tried the count may be too low. One death more asks for it.
    if (lasts || (bears.contains(Diagnosis::trace) && !saw_all_deaths)) {
        return std::nullopt;
    }
    return deaths_by(signal).most;
}

inline void learn_deaths(ControlProfile& profile, const Observation& run) {
    std::map<std::string, int> counts;
    for (const ProcessRecord& process : run.processes) {
        if (!process.exit || !process.exit->fault) {
            continue;
        }
        NormalDeaths& deaths = profile.deaths[process.exit->signal];
        deaths.names.insert(process.name);
        if (process.role == Role::program_child && !is_unnamed_child(run, process)) {
            deaths.named_children.insert(process.name);
        }
        deaths.most = std::max(deaths.most, ++counts[process.exit->signal]);
        profile.crashes_on_stop =
            profile.crashes_on_stop || (process.asked_to_stop && process.role == Role::program);
    }
}

/// Not `ld.so.cache`, for one, which the loader maps for a moment only.
inline bool is_library_name(const std::string& name) {
    const std::string stem = lower(name.substr(0, name.find_last_not_of(".0123456789") + 1));
    return stem.ends_with(".so") || stem.ends_with(".dll");
}

PROFCOMPAT_INLINE void ControlProfile::learn(const Launch& passed) {
    const Observation& run = passed.run;
    output.learn(passed.printed);
    usage = passed.usage ? passed.usage : usage;
    learn_deaths(*this, run);
    if (passed.step.question == Question::usage) { // It had no companions, so it shows no more.
        return;
    }
    ignores_stop =
        ignores_stop || had_to_be_killed(run) || (run.asked_to_stop_at && !run.saw_program_exit());
    needs_second_request = needs_second_request || run.asked_again_at;
    exits_badly_on_stop = exits_badly_on_stop || bad_exit_on_stop(run) != nullptr;
    saw_all_deaths = saw_all_deaths || run.traced;
    for (const ProcessRecord& process : run.processes) {
        if (process.role == Role::tool) {
            processes.insert(process.name);
        }
        if (process.exit && (process.role == Role::program || process.root)) {
            statuses.insert(process.exit->code);
        }
        if (!process.ended && !has_word(survivors, process.name)) {
            survivors.push_back(process.name);
        }
    }
    for (const Words& form : run.program_forms) {
        if (program_forms.size() < 16 &&
            std::find(program_forms.begin(), program_forms.end(), form) == program_forms.end()) {
            program_forms.push_back(form);
        }
    }
    for (const std::string& path : run.libraries) {
        libraries.insert(file_name_of(path));
    }
    // Otherwise a library may have come and gone between two looks.
    knows_all_libraries = knows_all_libraries || run.diagnostic || run.probe.returned;
    if (run.diagnostic) {
        return;
    }
    if (run.asked_to_stop_at && !lasts) {
        std::copy_if(libraries.begin(), libraries.end(),
                     std::inserter(working_libraries, working_libraries.end()), is_library_name);
    }
    if (passed.client && !addresses) {
        addresses = run.addresses;
    }
    device = device.empty() ? run.probe.driver.device : device;
    uses_probe = uses_probe || run.probe.started;
    lasts = lasts || run.asked_to_stop_at;
    time_to_stop = std::max(time_to_stop, run.wall - run.asked_to_stop_at.value_or(run.wall));
    peak_memory = std::max(peak_memory, run.peak_memory);
    wall = std::max(wall, run.wall);
    shortest = std::min(shortest.value_or(run.wall), run.wall);
    // A program that draws for ever is silent throughout, yet its freezing must be noticed.
    silence = std::max(silence, run.asked_to_stop_at ? run.longest_lull : run.longest_silence);
}

PROFCOMPAT_INLINE Bytes memory_reserve_of(const LimitSpec& given, Bytes available) {
    return given.memory_reserve.value_or(
        std::clamp(Bytes{available.count / 16}, mebibytes(128), mebibytes(2048)));
}

PROFCOMPAT_INLINE AttemptLimits limits_for(const JudgingRules& rules,
                                           const ControlProfile* normal) {
    const LimitSpec& given = rules.limits;
    AttemptLimits limits;
    limits.grace = given.grace.value_or(limits.grace);
    limits.disk = given.disk.value_or(limits.disk);
    limits.memory = given.memory.value_or(Bytes{rules.memory_available.count / 4 * 3});
    limits.memory_reserve = memory_reserve_of(given, rules.memory_available);
    const Seconds stall = given.stall.value_or(Seconds(15));
    const Seconds lasting = rules.run_for.value_or(Seconds(0));
    if (normal == nullptr) {
        limits.timeout = given.timeout.value_or(Seconds(rules.catalog ? 120 : 600));
        limits.timeout = given.timeout
                             ? std::min(limits.timeout, rules.longest.value_or(limits.timeout))
                             : rules.longest.value_or(limits.timeout);
        // How long a user's program may rightly be silent is what its control finds out.
        limits.stall = rules.catalog ? std::optional(stall) : std::nullopt;
    } else {
        limits.stall = std::max(stall, 3 * normal->silence);
        const double slowdown = std::max(rules.slowdown, given.slowdown.value_or(1));
        const Seconds work =
            normal->lasts ? std::max(normal->wall - lasting, Seconds(0)) : normal->wall;
        // Slowed, it may still be starting when it is asked to stop, and has to finish that first.
        const Seconds rest_of_start = std::min(2 * slowdown * lasting, Seconds(120));
        limits.timeout = given.timeout.value_or(Seconds(120) + rest_of_start +
                                                std::max(2 * slowdown * work, *limits.stall));
        if (normal->expects_prompt_stop(rules)) {
            limits.time_to_stop = std::max({6 * limits.grace, 2 * slowdown * normal->time_to_stop,
                                            std::min(rest_of_start, limits.timeout / 2)});
        }
        if (given.memory_overhead) {
            limits.memory_over_control =
                normal->peak_memory.value_or(Bytes{}) + *given.memory_overhead;
        }
    }
    // Each capture lasts longer than the one before, and has a pause after it.
    limits.timeout += lasting + rules.captures * (rules.captures + 3) * rules.capture_for;
    return limits;
}

} // namespace profcompat::detail
