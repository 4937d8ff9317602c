// How a sort that is not stable, and takes no NaNs, still gives exactly the stable result.
//
// Equal numbers have equal bits, except for zeros and NaNs. So NaNs are sorted as infinities, and
// afterwards the zeros and the NaNs are copied again from the input, in its order.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>
#include <vector>

#include "kernels/openmp/sort_network.hpp"

namespace triptych::openmp {

/// Of one tile of the input.
struct Census {
  unsigned zeros = 0, nans = 0;
};

template <class T>
Census copy_without_nans(std::span<const T> in, T* out) {
  unsigned zeros = 0, nans = 0;
  for (size_t i = 0; i < in.size(); ++i) {
    const T x = in[i];
    zeros += x == 0;
    nans += std::isnan(x);
    out[i] = x < greatest<T> ? x : greatest<T>;
  }
  return std::is_floating_point_v<T> ? Census{zeros, nans} : Census{};
}

template <class T>
void restore_zeros_and_nans(std::span<const T> in, T* out, size_t tile_size,
                            const std::vector<Census>& censuses) {
  const size_t n = in.size(), tiles = censuses.size();
  std::vector<T*> zeros(tiles + 1, std::lower_bound(out, out + n, T{0}));
  std::vector<T*> nans(tiles + 1, out + n);
  for (size_t t = 0; t < tiles; ++t) zeros[t + 1] = zeros[t] + censuses[t].zeros;
  for (size_t t = tiles; t > 0; --t) nans[t - 1] = nans[t] - censuses[t - 1].nans;
  if (zeros.front() == zeros.back() && nans.front() == nans.back()) return;
#pragma omp parallel for schedule(guided) if (tiles > 1)
  for (size_t t = 0; t < tiles; ++t) {
    const auto tile = in.subspan(t * tile_size, std::min(tile_size, n - t * tile_size));
    // Every element is written, but only a wanted one is kept: there is no branch to mispredict.
    const auto copy_wanted = [&](T* to, const T* end, auto is_wanted) {
      for (const T* from = tile.data(); to != end; ++from) {
        *to = *from;
        to += is_wanted(*from);
      }
    };
    copy_wanted(zeros[t], zeros[t + 1], [](T x) { return x == 0; });
    copy_wanted(nans[t], nans[t + 1], [](T x) { return std::isnan(x); });
  }
}

}  // namespace triptych::openmp
