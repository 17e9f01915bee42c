#pragma once

#include <profcompat/core/result.hpp>

#include <memory>

namespace profcompat {

/// The program's exit statuses. The first that applies is given, in this order.
enum ExitCode {
    exit_bad_input = 2,
    exit_regression = 1,
    exit_harness_failed = 4,
    exit_nothing_judged = 3,
    exit_ok = 0
};

/// Failing cells that share a signature. Of a suite's tests, the quickest comes first.
struct Finding {
    std::string signature;
    std::vector<const Result*> cells;
    /// The results that `cells` points into, where the findings keep them alive.
    std::shared_ptr<const std::vector<Result>> owned;
};

/// In the order of their first cells, without those that are unconfirmed. They point into
/// `results`.
std::vector<Finding> group_findings(const std::vector<Result>& results);
/// The same, for results that would not outlive the call, as in group_findings(run_matrix(...)).
std::vector<Finding> group_findings(std::vector<Result>&& results);

/// It cannot know of cells that have no result: for a `StoredRun`, use its `ruling()`.
ExitCode exit_code_for(const std::vector<Result>& results);

namespace detail {
/// The name of a cell's profiler, or of its Vulkan layer.
std::string tool_of(const Result& result);
} // namespace detail

} // namespace profcompat

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/judge/impl/summary_inl.hpp>
#endif
