// Launches that the harness had to end: for memory, disk, time, or what they left running.
#pragma once

#include <profcompat/judge/launch_view.hpp>

#include <profcompat/judge/blame.hpp>
#include <profcompat/judge/growth.hpp>

#include <fmt/format.h>

namespace profcompat::detail {

inline void add_memory_blowup(LaunchView& view, Seconds at, const std::string& limit) {
    const std::optional<Bytes> normal = view.normal.peak_memory;
    const auto growth = find_growth(view.run.memory, normal.value_or(Bytes{}));
    view.add(at, Cause::memory_limit,
             {{"peak", to_string(view.run.peak_memory.value_or(Bytes{}))},
              {"limit", limit},
              {"normal", normal ? fmt::format(" (the control takes {})", to_string(*normal)) : ""},
              {"growth", growth
                             ? fmt::format("; {} grew by {}/s{}", growth->process,
                                           to_string(growth->per_second),
                                           growth->step.empty() ? "" : " from step " + growth->step)
                             : ""}})
        .process = growth ? growth->process : "";
}

/// The cell is to blame only if it took the greater part of what there was to take.
inline bool took_the_machines_memory(const LaunchView& view) {
    const Bytes normal = view.normal.peak_memory.value_or(Bytes{});
    const Bytes excess = view.run.peak_memory.value_or(Bytes{}) - normal;
    const Bytes room = view.run.memory_available_at_start - view.launch.limits.memory_reserve;
    return excess > mebibytes(256) && excess.count > room.count / 2 && excess > normal;
}

inline void add_hang_or_timeout(LaunchView& view, Seconds at) {
    const Observation& run = view.run;
    const AttemptLimits& limits = view.launch.limits;
    const bool control = view.rules.is_control();
    const char* never_exits = "raise timeout; if the program never exits, set run_for (--run-for), "
                              "or for a server client (--client)";
    const Seconds quiet = run.wall - run.last_progress;
    if (run.stop == Stop::timeout && control && view.rules.longest == limits.timeout) {
        view.add(at, Cause::control_too_long, {{"time", to_string(limits.timeout)}});
        return;
    }
    if (run.stop == Stop::timeout &&
        quiet < std::min(limits.stall.value_or(Seconds(15)), run.wall / 2)) {
        view.add(at, Cause::timeout,
                 {{"time", to_string(limits.timeout)},
                  {"remedy", control ? never_exits : "raise timeout"}});
        return;
    }
    std::vector<int> programs;
    bool program_alive = false;
    bool orphan_alive = false;
    for (const ProcessRecord& process : run.processes) {
        orphan_alive = orphan_alive || (!process.ended && view.is_doubtful_orphan(process));
        if (process.role != Role::tool) {
            programs.push_back(process.pid);
            program_alive = program_alive || (!process.ended && run.program_loaded);
        }
    }
    Problem& hang =
        view.add(at, Cause::hang,
                 {{"state", run.stop == Stop::timeout && run.busy_at_end ? "spinning" : "idle"},
                  {"time", to_string(quiet)},
                  {"remedy", control && !run.probe.started ? never_exits : ""}});
    if (const Stack* stack = most_telling(run.hang_stacks, programs, run.busy_at_end)) {
        hang.stack = *stack;
        // Under an emulator, the stack has the emulator's name.
        const auto own = std::ranges::find(run.processes, stack->pid, &ProcessRecord::pid);
        const bool emulated = own != run.processes.end() && own->role == Role::program &&
                              run.program_loaded && !view.normal.has_process(stack->process) &&
                              std::ranges::any_of(view.rules.tools, &ToolRules::in_process);
        hang.process = emulated ? view.rules.program : stack->process;
    }
    if (!program_alive && !view.normal.has_process(hang.process)) {
        hang.role = Role::tool;
        hang.in_doubtful_orphan = orphan_alive;
        // A short life can fall between two scans, and then only its output shows it.
        if (!hang.phase && view.launch.printed.matched > 0) {
            hang.facts["when"] = " after the workload had ended";
        }
    }
}

inline void add_survivors(LaunchView& view, Seconds at) {
    std::set<std::string> names;
    std::optional<Role> role;
    bool surely_tools = false;
    for (const ProcessRecord& process : view.run.processes) {
        const bool own = (process.role == Role::program_child && !view.normal.survivors.empty()) ||
                         (process.role != Role::tool && view.rules.ends_program);
        if (!process.ended && !own && !view.run.probe.may_outlive.contains(process.pid) &&
            !has_word(view.normal.survivors, process.name) &&
            !view.is_listed(view.rules.may_outlive, process.name)) {
            names.insert(process.name);
            role = role == Role::tool ? role : process.role;
            surely_tools =
                surely_tools || (process.role == Role::tool && !view.is_doubtful_orphan(process));
        }
    }
    // With no program in sight the harness stops the tool, which need not pass that on.
    const bool tool_was_stopped = view.run.asked_to_stop_at && !view.run.saw_program();
    if (!names.empty() && !tool_was_stopped && (!view.rules.is_control() || view.reopens())) {
        Problem& problem = view.add(at, Cause::survivors,
                                    {{"names", join({names.begin(), names.end()}, ", ")},
                                     {"time", to_string(view.launch.limits.grace)}});
        problem.process = *names.begin();
        problem.role = role;
        problem.in_doubtful_orphan = !surely_tools;
    }
}

/// It had all its time to stop at the first request, and only the second ended it.
inline bool outlasted_first_request(const LaunchView& view) {
    const Observation& run = view.run;
    if (!run.asked_again_at || !view.normal.expects_prompt_stop(view.rules)) {
        return false;
    }
    // One that exits by itself later than this was slow to stop, and heeded the first request.
    const Seconds latest =
        *run.asked_again_at + 2 * view.rules.slowdown * view.normal.time_to_stop + Seconds(1);
    return std::any_of(
        run.processes.begin(), run.processes.end(), [&](const ProcessRecord& process) {
            const bool interrupted = process.exit && process.exit->signal == "SIGINT";
            return process.role == Role::program && process.ended >= run.asked_again_at &&
                   (interrupted || process.ended <= latest);
        });
}

PROFCOMPAT_INLINE void add_limit_problems(LaunchView& view) {
    const Observation& run = view.run;
    const AttemptLimits& limits = view.launch.limits;
    const Seconds last = run.wall + 3 * together;
    if (run.stop == Stop::memory) {
        add_memory_blowup(view, last,
                          limits.memory_ceiling() < limits.memory
                              ? fmt::format("over the {} that memory_overhead allows",
                                            to_string(limits.memory_ceiling()))
                              : "over the limit of " + to_string(limits.memory));
    } else if (run.stop == Stop::machine_memory && took_the_machines_memory(view)) {
        add_memory_blowup(view, last, "and was stopped before the machine ran out");
    } else if (run.stop == Stop::machine_memory) {
        view.add(last, Cause::machine_memory);
    } else if (run.stop == Stop::disk) {
        view.add(last, Cause::disk_limit,
                 {{"size", to_string(run.disk)}, {"limit", to_string(limits.disk)}});
    } else if (run.stop == Stop::stalled || run.stop == Stop::timeout) {
        add_hang_or_timeout(view, last);
    } else if (run.stop == Stop::left_running) {
        add_survivors(view, last + limits.grace); // After all that came with the end of the tool.
    }
    if (view.normal.stops_when_asked() &&
        (had_to_be_killed(run) || outlasted_first_request(view))) {
        view.add(run.asked_to_stop_at.value_or(run.wall), Cause::ignores_stop,
                 {{"remedy", "if it was still starting, raise run_for; if it is only slow to stop, "
                             "raise grace and stall"}});
    }
}

} // namespace profcompat::detail
