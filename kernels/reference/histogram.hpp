#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "kernels/reference/common.hpp"

namespace triptych::reference {

/// The bins of numpy.histogram. Each holds its lower edge, and the last its upper edge too.
template <class T>
class Histogram {
 public:
  Histogram(size_t bins, double low, double high) : edges_(bins + 1) {
    if (low == high) {
      low -= 0.5;
      high += 0.5;
    }
    const double step = (high - low) / static_cast<double>(bins);
    // Written with fma, so that no compiler can fuse the two roundings of numpy.linspace.
    for (size_t i = 0; i < bins; ++i)
      edges_[i] = static_cast<Edge>(std::fma(static_cast<double>(i), step, 0.0) + low);
    edges_[bins] = static_cast<Edge>(high);
  }

  std::vector<std::int64_t> count(std::span<const T> values) const {
    const size_t last = edges_.size() - 2;
    const double low = edges_.front(), high = edges_.back();
    const double bins_per_unit = static_cast<double>(last + 1) / (high - low);
    std::vector<std::int64_t> counts(last + 1);
    for (const double value : values) {
      if (std::isnan(value) || value < low || value > high) continue;
      // The edges alone decide. The estimate only shortens the search.
      size_t bin = std::min<size_t>(static_cast<std::int64_t>((value - low) * bins_per_unit), last);
      while (value < edges_[bin]) --bin;
      while (bin < last && value >= edges_[bin + 1]) ++bin;
      ++counts[bin];
    }
    return counts;
  }

  /// For each edge, the values that a few roundings could carry to its other side. None may leave
  /// the range, but those just above it may enter.
  std::vector<std::int64_t> count_near_edges(std::span<const T> values) const {
    const double low = edges_.front(), high = edges_.back();
    const double near = 8 * std::numeric_limits<Edge>::epsilon() * std::max(-low, high);
    const auto last = static_cast<double>(edges_.size() - 2);
    const double bins_per_unit = (last + 1) / (high - low);
    std::vector<std::int64_t> counts(edges_.size());
    for (const double value : values) {
      if (value > high && value <= high + near) ++counts.back();
      if (std::isnan(value) || value < low || value > high) continue;
      const double first = std::max(1.0, std::ceil((value - near - low) * bins_per_unit));
      const double end = std::min(last, (value + near - low) * bins_per_unit);
      for (auto edge = static_cast<size_t>(first); static_cast<double>(edge) <= end; ++edge)
        ++counts[edge];
    }
    return counts;
  }

 private:
  using Edge = std::conditional_t<std::is_same_v<T, float>, float, double>;
  std::vector<double> edges_;
};

}  // namespace triptych::reference
