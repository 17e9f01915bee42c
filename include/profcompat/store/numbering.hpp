// Numbers for the things that a history names many times.
#pragma once

#include <profcompat/judge/history.hpp>

#include <algorithm>
#include <numeric>

namespace profcompat::detail {

/// Gives each key the next number when it is first seen.
template <class Key>
class Numbering {
public:
    /// Also says whether the key is new.
    std::pair<Number, bool> of(const Key& key) {
        const auto [place, added] = numbers_.try_emplace(key, static_cast<Number>(numbers_.size()));
        return {place->second, added};
    }

    /// Keeps `items` in step, by adding `item` if the key is new.
    template <class Item>
    Number of(const Key& key, std::vector<Item>& items, const Item& item) {
        const auto [number, added] = of(key);
        items.insert(items.end(), added ? 1 : 0, item);
        return number;
    }

private:
    std::map<Key, Number> numbers_;
};

/// Sorts the items, and gives the new place of each.
template <class Item, class Less>
std::vector<Number> sort_numbered(std::vector<Item>& items, const Less& less) {
    std::vector<Number> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order,
                      [&](Number a, Number b) { return less(a, b) || (!less(b, a) && a < b); });
    std::vector<Number> places(items.size());
    std::vector<Item> sorted;
    for (const Number old : order) {
        places[old] = static_cast<Number>(sorted.size());
        sorted.push_back(std::move(items[old]));
    }
    items = std::move(sorted);
    return places;
}

} // namespace profcompat::detail
