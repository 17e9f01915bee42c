#pragma once

#include <profcompat/judge/proof.hpp>

#include <profcompat/judge/blame.hpp>

#include <algorithm>

namespace profcompat::detail {

/// What a tool may also say or leave when its program fails by itself.
inline bool may_tell_of_program(Cause cause) {
    return cause == Cause::error_line || entry_of(cause).outcome == Outcome::bad_report;
}

inline std::optional<int> attempts_to_prove(const Problem& first, const ProofHints& hints) {
    const auto weak_sign_if = [](bool condition) {
        return condition ? std::optional(attempts_for_weak_sign) : std::nullopt;
    };
    const bool in_stack = hints.tool_in_stack != ToolInStack::no;
    const bool tools = first.role == Role::tool;
    if (may_tell_of_program(first.cause)) {
        return hints.program_end == ProgramEnd::good ? 1 : attempts_for_weak_sign;
    }
    // The program's handler runs wherever the signal finds it, in the tool's code too.
    if (first.after_stop) {
        return std::nullopt;
    }
    switch (first.cause) {
    case Cause::crash:
        return hints.tool_in_stack == ToolInStack::on_top
                   ? 1
                   : weak_sign_if(in_stack || tools || (!first.role && hints.tool_complained));
    case Cause::hang: // A tool that wraps waits is in the stack of the program's own deadlock too.
        return weak_sign_if(in_stack || tools);
    case Cause::timeout: // The second attempt is made alone.
    case Cause::too_slow:
        return 2;
    case Cause::survivors:
        return tools && !first.in_doubtful_orphan ? 1 : weak_sign_if(tools);
    case Cause::tool_exit_before_start:
    case Cause::never_reached_start:
        return attempts_for_weak_sign;
    case Cause::cannot_start:
    case Cause::never_started:
    case Cause::memory_limit:
    case Cause::killed_for_memory:
    case Cause::disk_limit:
        return 1;
    default:
        return std::nullopt;
    }
}

PROFCOMPAT_INLINE Proof proof_of(const Problem& first, const ProofHints& hints) {
    const bool tells = may_tell_of_program(first.cause);
    const bool may_follow =
        hints.program_end == ProgramEnd::unknown || (hints.program_end == ProgramEnd::bad && tells);
    if (first.phase == Phase::reopen && !tells) {
        return {false, 1, may_follow};
    }
    // A program that is not recognised under a tool looks like one of the tool's processes.
    const bool surely_tools =
        first.role == Role::tool && first.cause != Cause::survivors && !first.in_doubtful_orphan &&
        (first.cause != Cause::hang || hints.program_is_recognised || first.phase == Phase::launch);
    // More attempts would reset the GPU again.
    return {surely_tools, hints.reset_gpu ? 1 : attempts_to_prove(first, hints), may_follow,
            !hints.program_loaded && first.cause != Cause::crash};
}

PROFCOMPAT_INLINE ProgramEnd program_end(const Observation& run, const JudgingRules& rules) {
    if (rules.check != Cell::Check::profile || (run.traced && !run.program_loaded)) {
        return ProgramEnd::good;
    }
    bool alive = false;
    bool failed = run.probe.verdict >= ProbeReport::Verdict::failed;
    for (const ProcessRecord& process : run.processes) {
        if (process.role == Role::program) {
            alive = alive || !process.ended;
            failed = failed || (run.program_loaded && !process.asked_to_stop && process.exit &&
                                !process.exit->clean() && !rules.ends_program);
        }
    }
    const bool known = run.saw_program_exit() || alive || run.probe.returned ||
                       run.asked_to_stop_at || (!rules.hides_exit && run.succeeded());
    return failed ? ProgramEnd::bad : known ? ProgramEnd::good : ProgramEnd::unknown;
}

PROFCOMPAT_INLINE ToolInStack find_tool_in(const Stack& stack, const std::set<std::string>& loaded,
                                           const ControlProfile& normal) {
    std::set<std::string> libraries;
    for (const std::string& path : loaded) {
        libraries.insert(file_name_of(path));
    }
    bool on_top = true; // No frame so far did any work for the next.
    bool beyond_plumbing = false;
    for (const Frame& frame : stack.frames) {
        if (is_plumbing(frame)) {
            on_top = !beyond_plumbing && gives_up(frame);
        } else if (!libraries.contains(frame.module)) {
            break; // The program's own code. A tool below that only started it.
        } else if (!normal.libraries.contains(frame.module)) {
            return on_top ? ToolInStack::on_top : ToolInStack::passing_on;
        } else {
            on_top = false;
            beyond_plumbing = true;
        }
    }
    return ToolInStack::no;
}

} // namespace profcompat::detail
