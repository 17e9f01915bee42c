// How large a matrix's plan would be, before it is made.
#pragma once

#include <profcompat/matrix/cell.hpp>

#include <functional>

namespace profcompat::detail {

/// `sizes`, and then how many values each of the `alternatives` has.
std::vector<std::size_t> sizes_of(const auto& alternatives, std::vector<std::size_t> sizes = {}) {
    for (const auto& entry : alternatives) {
        sizes.push_back(entry.second.size());
    }
    return sizes;
}

/// How many values each of a workload's parameters has, and then each axis.
std::vector<std::size_t> subject_sizes(const Matrix& matrix, const WorkloadEntry& workload);

using CountInstalls = std::function<std::size_t(const ProfilerEntry&)>;

/// Throws InputError if there are too many combinations, or too little memory to list them. A
/// profiler with no install counts as one.
void check_plan_size(const Matrix& matrix, const CountInstalls& count_installs);

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/matrix/impl/plan_size_inl.hpp>
#endif
