#pragma once

#include "kernels/reference/sort.hpp"

namespace triptych::reference {

/// The order of numpy.argsort with kind="stable".
template <class T>
std::vector<std::int32_t> argsort(std::span<const T> keys) {
  struct Entry {
    T key;
    std::int32_t position;
  };
  std::vector<Entry> entries(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) entries[i] = {keys[i], static_cast<std::int32_t>(i)};
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& x, const Entry& y) { return sorts_before(x.key, y.key); });
  std::vector<std::int32_t> positions(keys.size());
  std::ranges::transform(entries, positions.begin(), &Entry::position);
  return positions;
}

}  // namespace triptych::reference
