// How much a failure shows by itself of who is to blame.
#pragma once

#include <profcompat/judge/control_profile.hpp>
#include <profcompat/judge/problem.hpp>

namespace profcompat::detail {

/// A weak sign points at the tool, but the workload's own failure can leave it too. It is proof if
/// it comes in so many attempts of so many.
inline constexpr int attempts_for_weak_sign = 3;

/// It is also proof once the control has run so often without the like. A workload that fails one
/// time in twenty gets that far in 0.6% of runs.
inline constexpr int control_attempts_for_weak_sign = 100;

struct Proof {
    /// It happened in the tool's own process, so no failure of the control's can explain it.
    bool in_tool = false;
    /// If the control never fails so, this many attempts that all fail prove it. With none, only a
    /// failure rate above the control's does.
    std::optional<int> attempts;
    /// It may follow from a bad end of the program, and so from any that the control has.
    bool may_follow_program = false;
    /// It may follow from a program that the system refuses to start, even in the tool's process.
    bool may_follow_refusal = false;

    bool is_weak_sign() const {
        return attempts == attempts_for_weak_sign;
    }
    bool operator==(const Proof&) const = default;
};

/// Where a stack has a library that the program has only under the tool.
enum class ToolInStack {
    no,
    /// It passed a call on, as to `free` or to a driver. The program's own bugs look so too.
    passing_on,
    on_top, ///< Its own code faulted, or gave up.
};

enum class ProgramEnd { good, bad, unknown };

/// What `proof_of` needs to know beyond the problem.
struct ProofHints {
    ProgramEnd program_end = ProgramEnd::good; ///< Good also if it had none of its own.
    ToolInStack tool_in_stack = ToolInStack::no;
    bool program_is_recognised = false;
    bool reset_gpu = false;
    bool tool_complained = false; ///< It printed an error too.
    bool program_loaded = true;
};

/// `first` is the first thing that went wrong in an attempt.
Proof proof_of(const Problem& first, const ProofHints& hints);

/// By what this launch alone shows.
ProgramEnd program_end(const Observation& run, const JudgingRules& rules);

/// `loaded` are the libraries that the program had under the tool.
ToolInStack find_tool_in(const Stack& stack, const std::set<std::string>& loaded,
                         const ControlProfile& normal);

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/judge/impl/proof_inl.hpp>
#endif
