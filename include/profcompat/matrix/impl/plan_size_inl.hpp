#pragma once

#include <profcompat/matrix/plan_size.hpp>

#include <profcompat/process/machine.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace profcompat::detail {

/// In floating point, since a refused matrix may have more cells than an integer holds.
struct PlanSize {
    // What a subject with its control, a cell, and each setting of either were measured to take.
    static constexpr double subject_bytes = 1800;
    static constexpr double cell_bytes = 600;
    static constexpr double setting_bytes = 120;

    double cells = 0;
    double bytes = 0;
};

inline double count_combinations(const std::vector<std::size_t>& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), 1.0, [](double all, std::size_t size) {
        return all * static_cast<double>(size);
    });
}

/// Of the cells that each subject has under the profilers.
inline PlanSize size_under_tools(const Matrix& matrix, const CountInstalls& count_installs) {
    PlanSize size;
    for (const ProfilerEntry& profiler : matrix.profilers) {
        const double installs = std::max(1.0, static_cast<double>(count_installs(profiler)));
        const double cells =
            count_combinations(sizes_of(profiler.options, {profiler.modes.size()})) * installs *
            (profiler.cross_reopen ? installs : 1);
        size.cells += cells;
        size.bytes +=
            cells * (PlanSize::cell_bytes +
                     PlanSize::setting_bytes * static_cast<double>(profiler.options.size()));
    }
    return size;
}

/// The machine must have it, and this process must be allowed it.
inline bool can_allocate(Bytes size) {
    if (size < mebibytes(256)) { // The estimate is too rough to refuse so little.
        return true;
    }
    void* volatile untouched = ::operator new(size.count, std::nothrow);
    const bool allowed = untouched != nullptr;
    ::operator delete(untouched);
    return allowed && size < memory_available();
}

PROFCOMPAT_INLINE std::vector<std::size_t> subject_sizes(const Matrix& matrix,
                                                         const WorkloadEntry& workload) {
    return sizes_of(matrix.axes, sizes_of(workload.params));
}

PROFCOMPAT_INLINE void check_plan_size(const Matrix& matrix, const CountInstalls& count_installs) {
    constexpr double most_cells = 1e6;
    const bool keeps_all = !matrix.pairwise && matrix.exclusions.empty();
    const PlanSize each = size_under_tools(matrix, count_installs);
    PlanSize all;
    for (const WorkloadEntry& workload : matrix.workloads) {
        const std::vector<std::size_t> sizes = subject_sizes(matrix, workload);
        const double subjects = count_combinations(sizes);
        all.cells += subjects * std::max(each.cells, 1.0);
        all.bytes += subjects * (PlanSize::setting_bytes * static_cast<double>(sizes.size()) +
                                 (keeps_all ? PlanSize::subject_bytes + each.bytes : 0));
        if (all.cells > most_cells) {
            throw InputError(fmt::format(
                "{}: the matrix has over {:.0f} combinations; shorten its lists, or split it",
                workload.place, most_cells));
        }
    }
    if (const Bytes need{static_cast<std::uint64_t>(all.bytes)}; !can_allocate(need)) {
        throw InputError(fmt::format(
            "{}: the matrix has {:.0f} combinations, which take about {} to list, and that much "
            "is not free; shorten its lists, split it, or raise ulimit -v",
            matrix.workloads.back().place, all.cells, to_string(need)));
    }
}

} // namespace profcompat::detail
