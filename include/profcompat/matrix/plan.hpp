#pragma once

#include <profcompat/matrix/cell.hpp>

namespace profcompat::detail {

/// The cells of one subject.
struct Group {
    std::optional<Cell> control; ///< A saved report has none.
    std::vector<Cell> cells;
};

/// One of several parts of a plan.
struct Shard {
    int index = 1; ///< From 1.
    int count = 1;
    std::size_t whole_size = 0;
    std::string whole_digest;
};

/// A matrix expanded against the installs that are here.
struct Plan {
    std::shared_ptr<const Matrix> matrix;
    std::vector<Tool> installs;
    std::vector<Group> groups;
    std::optional<Shard> shard;
    bool filtered = false; ///< Some of the matrix's cells were left out.

    /// With the controls.
    std::size_t size() const;
    /// The same for plans with the same cells, in any order.
    std::string digest() const;

    /// Each control, then its cells.
    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        for (const Group& group : groups) {
            if (group.control) {
                visit(*group.control);
            }
            for (const Cell& cell : group.cells) {
                visit(cell);
            }
        }
    }
};

/// Asks the suites for their tests and the installs for their versions, and expands. Throws
/// InputError.
Plan make_plan(Matrix matrix);

/// Keeps the cells that a glob matches by name, id, workload, suite or profiler, and their
/// controls. Throws InputError if one matches nothing.
void filter_plan(Plan& plan, const Words& globs);

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/matrix/impl/plan_inl.hpp>
#endif
