// What follows from an operation's description, for the fronts that answer as NumPy does.
#pragma once

#include "triptych/operation.hpp"

namespace triptych {

/// Whether it reads an array of any shape as one line, and gives a line: `scan` and `histogram`.
inline bool flattens(const OpInfo& info) {
  return info.access == Access::whole && !info.input_rank && !info.filters_images;
}

/// Whether its results are totals along that line, which NumPy keeps in 64-bit integers.
inline bool accumulates(const OpInfo& info) {
  return flattens(info) && info.largest_result != nullptr;
}

}  // namespace triptych
