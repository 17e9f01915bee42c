#pragma once

#include <profcompat/core/units.hpp>

#include <optional>

namespace profcompat {

/// A [limits] table. Each may be left to a wider scope, or to the default.
struct LimitSpec {
    std::optional<Seconds> timeout;
    std::optional<Seconds> stall;
    std::optional<Seconds> grace;
    std::optional<Bytes> memory;
    std::optional<Bytes> memory_overhead;
    std::optional<Bytes> memory_reserve;
    std::optional<Bytes> disk;
    std::optional<Seconds> recovery;
    std::optional<int> budget_launches; ///< With the next, its `blame_budget`.
    std::optional<Seconds> budget_time;
    std::optional<double> slowdown;

    /// These limits, with the gaps filled from a wider scope.
    LimitSpec over(const LimitSpec& wider) const {
        const auto pick = [](const auto& own, const auto& other) {
            return own ? own : other;
        };
        return {pick(timeout, wider.timeout),
                pick(stall, wider.stall),
                pick(grace, wider.grace),
                pick(memory, wider.memory),
                pick(memory_overhead, wider.memory_overhead),
                pick(memory_reserve, wider.memory_reserve),
                pick(disk, wider.disk),
                pick(recovery, wider.recovery),
                pick(budget_launches, wider.budget_launches),
                pick(budget_time, wider.budget_time),
                pick(slowdown, wider.slowdown)};
    }
};

namespace detail {

/// The limits in force for one attempt.
struct AttemptLimits {
    Seconds timeout{60};
    std::optional<Seconds> stall;
    Seconds grace{5}; ///< How long processes may outlive the tool.
    /// Set if the program owes a stop at the first request: how long it then has.
    std::optional<Seconds> time_to_stop;
    Bytes memory = mebibytes(4096);
    std::optional<Bytes> memory_over_control; ///< The control's peak plus `memory_overhead`.
    Bytes memory_reserve = mebibytes(256);    ///< What the machine must keep free.
    Bytes disk = mebibytes(8192);

    Bytes memory_ceiling() const {
        return memory_over_control && *memory_over_control < memory ? *memory_over_control : memory;
    }
    /// A tree that has been idle for this long is waiting for something, and is not yet hung.
    Seconds rest() const {
        return stall && *stall / 2 < grace ? *stall / 2 : grace;
    }
};

} // namespace detail

} // namespace profcompat
