#include "kernels/reference/blur.hpp"

#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

std::optional<Shape> size_for(const Shape& requested) {
  if (requested.rank() > 1) return requested;
  const auto side = std::llround(std::cbrt(static_cast<double>(requested[0])));
  return Shape(side, side, side);
}

template <class T>
Verdict verify_typed(const Attempt& attempt) {
  std::array<std::size_t, 3> extents{1, 1, 1};
  std::ranges::copy_backward(attempt.output.shape().extents(), extents.end());
  const reference::Blur<T> blur(elements<T>(attempt.inputs[0]).data(), extents,
                                attempt.options.sigma, attempt.random_data);
  const auto got = elements<T>(attempt.output);

  // Patches small enough for the cache, and large beside the margin that each recomputes.
  const std::size_t rows = extents[1], columns = extents[2];
  const std::size_t height = std::min(rows, 48 + 4 * blur.radius());
  const std::size_t width = std::min(columns, 512 + 4 * blur.radius());
  const std::size_t down = (rows + height - 1) / height, across = (columns + width - 1) / width;
  const auto check_patches = [&](std::size_t first, std::size_t end) {
    Verdict verdict;
    for (std::size_t patch = first; patch < end; ++patch) {
      const std::size_t top = patch / across % down * height, left = patch % across * width;
      blur.for_patch(patch / across / down, {top, std::min(top + height, rows)},
                     {left, std::min(left + width, columns)},
                     [&](std::size_t index, const reference::Expected<T>& expected) {
                       verdict.compare<T>(index, got[index], expected);
                     });
    }
    return verdict;
  };
  return check_ranges(extents[0] * down * across, 1 + (1 << 17) / (height * width), check_patches);
}

Verdict verify(const Attempt& attempt) {
  if (attempt.output.size() == 0) return {};
  return with_float(attempt.dtype(), [&]<class T>(T) { return verify_typed<T>(attempt); });
}

}  // namespace

Workload blur_workload() {
  return {.op = Op::blur,
          .rate = Rate::bytes,
          .size_for = size_for,
          .input_shapes = one_input,
          .operations = [](const Shape&) { return 0.0; },
          .verify = verify,
          .default_sizes = {.large = {512, 512, 512},
                            .small = {256, 256, 256},
                            .slow_variants = Shape(48, 48, 48)},
          .awkward_sizes = {0,
                            1,
                            8209,
                            {3, 0, 2},
                            {1, 1, 1},
                            {131, 1},
                            {31, 33},
                            {32, 64},
                            {65, 515},
                            {2, 3, 5},
                            {33, 1, 63},
                            {3, 9, 17},
                            {4, 8, 16},
                            {41, 9, 17},
                            {9, 33, 65}},
          .is_representative = true};
}

}  // namespace triptych::bench
