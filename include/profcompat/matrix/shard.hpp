#pragma once

#include <profcompat/matrix/plan.hpp>

namespace profcompat::detail {

inline constexpr int most_shards = 100000;

/// Reads "K/N". Throws InputError.
Shard parse_shard(const std::string& text);

/// The plan of one shard's groups. A group's shard follows from its control's id alone, so it is
/// the same on every machine, whatever else the matrix holds.
Plan shard_of(const Plan& plan, Shard shard);

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/matrix/impl/shard_inl.hpp>
#endif
