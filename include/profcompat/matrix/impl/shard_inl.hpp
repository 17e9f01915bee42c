#pragma once

#include <profcompat/matrix/shard.hpp>

#include <profcompat/core/encoding.hpp>
#include <profcompat/core/error.hpp>

#include <fmt/format.h>

namespace profcompat::detail {

PROFCOMPAT_INLINE Shard parse_shard(const std::string& text) {
    const Words parts = split(text, '/');
    const std::int64_t index = parts.size() == 2 ? parse_integer(parts[0]).value_or(0) : 0;
    const std::int64_t count = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0;
    if (index < 1 || index > count || count > most_shards) {
        throw InputError(fmt::format("--shard \"{}\" is not K/N with K from 1 to N, and N at most "
                                     "{}; the first of four is 1/4",
                                     text, most_shards));
    }
    return {static_cast<int>(index), static_cast<int>(count)};
}

PROFCOMPAT_INLINE Plan shard_of(const Plan& plan, Shard shard) {
    if (plan.shard) {
        throw InputError("this plan is a shard already; choose a shard once");
    }
    shard.whole_size = plan.size();
    shard.whole_digest = plan.digest();
    Plan part{plan.matrix, plan.installs, {}, shard, plan.filtered};
    for (const Group& group : plan.groups) {
        Cell control{group.control ? group.control->subject : group.cells.front().subject};
        control.identify();
        if (std::stoull(control.id, nullptr, 16) % static_cast<unsigned>(shard.count) + 1 ==
            static_cast<unsigned>(shard.index)) {
            part.groups.push_back(group);
        }
    }
    return part;
}

} // namespace profcompat::detail
