#include "kernels/reference/pairwise.hpp"

#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

template <class T>
Verdict verify_typed(const Attempt& attempt) {
  const auto a = elements<T>(attempt.inputs[0]), b = elements<T>(attempt.inputs[1]);
  const auto got = elements<T>(attempt.output);
  const std::size_t m = attempt.output.shape()[0], n = attempt.output.shape()[1];
  const std::size_t d = attempt.inputs[0].shape()[1];
  const reference::PointDistance<T> distance(d, attempt.random_data);

  // Strips of the output, each so narrow that its points of `b` stay in the cache.
  const std::size_t width = std::min(n, 1 + (1 << 15) / (d + 1));
  const std::size_t strips = (n + width - 1) / width;
  const auto check_rows_of_strips = [&](std::size_t first, std::size_t end) {
    Verdict verdict;
    for (std::size_t piece = first; piece < end; ++piece) {
      const std::size_t row = piece % m, left = piece / m * width;
      for (std::size_t column = left; column < std::min(left + width, n); ++column) {
        const std::size_t index = row * n + column;
        verdict.compare<T>(index, got[index], distance(a.data() + row * d, b.data() + column * d));
      }
    }
    return verdict;
  };
  return check_ranges(strips * m, 1 + (1 << 21) / (width * (d + 1)), check_rows_of_strips);
}

Verdict verify(const Attempt& attempt) {
  if (attempt.output.size() == 0) return {};
  return with_float(attempt.dtype(), [&]<class T>(T) { return verify_typed<T>(attempt); });
}

/// Sizes are M x N x D. One number counts the distances, between points in space.
std::optional<Shape> size_for(const Shape& requested) {
  const std::size_t side = square_side(requested[0]);
  if (requested.rank() == 1) return Shape(side, side, 3);
  return requested.rank() == 3 ? std::optional(requested) : std::nullopt;
}

}  // namespace

Workload pairwise_workload() {
  return {.op = Op::pairwise,
          .rate = Rate::bytes,
          .size_for = size_for,
          .input_shapes =
              [](const Shape& size) {
                return std::vector<Shape>{{size[0], size[2]}, {size[1], size[2]}};
              },
          .operations = [](const Shape& size) { return 3.0 * static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = {16384, 16384, 3},
                            .small = {4096, 4096, 3},
                            .slow_variants = Shape(2048, 2048, 3)},
          .awkward_sizes = {{0, 3, 2},
                            {3, 0, 2},
                            {3, 4, 0},
                            {1, 1, 1},
                            {1, 131, 2},
                            {67, 1, 3},
                            {63, 65, 3},
                            {64, 64, 4},
                            {65, 63, 7},
                            {128, 128, 8},
                            {5, 9, 17},
                            {127, 129, 33},
                            {129, 132, 130},
                            {260, 1031, 3}}};
}

}  // namespace triptych::bench
