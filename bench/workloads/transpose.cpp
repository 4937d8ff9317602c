#include "kernels/reference/transpose.hpp"

#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

std::optional<Shape> size_for(const Shape& requested) {
  if (requested.rank() == 1) return Shape(square_side(requested[0]), square_side(requested[0]));
  return requested.rank() == 2 ? std::optional(requested) : std::nullopt;
}

Verdict verify(const Attempt& attempt) {
  const Shape& shape = attempt.inputs[0].shape();
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const T* in = elements<T>(attempt.inputs[0]).data();
    const auto got = elements<T>(attempt.output);
    // A band of the output's rows at a time, or every read of `in` would miss the cache.
    constexpr std::size_t band = 16;
    return check_ranges(shape[1], band * (1 + 4096 / (shape[0] + 1)),
                        [&](std::size_t first, std::size_t end) {
                          Verdict verdict;
                          for (std::size_t column = 0; column < shape[0]; ++column) {
                            for (std::size_t row = first; row < end; ++row) {
                              const std::size_t index = row * shape[0] + column;
                              verdict.compare<T>(index, got[index],
                                                 reference::transpose(in, shape[1], row, column));
                            }
                          }
                          return verdict;
                        });
  });
}

}  // namespace

Workload transpose_workload() {
  return {.op = Op::transpose,
          .rate = Rate::bytes,
          .size_for = size_for,
          .input_shapes = one_input,
          .operations = [](const Shape&) { return 0.0; },
          .verify = verify,
          .default_sizes = {.large = {16384, 16384},
                            .small = {4096, 4096},
                            .slow_variants = Shape(2048, 2048)},
          .awkward_sizes = {{0, 0},
                            {0, 5},
                            {1, 1},
                            {1, 131},
                            {131, 1},
                            {2, 3},
                            {31, 33},
                            {32, 32},
                            {63, 65},
                            {64, 64},
                            {65, 63},
                            {127, 129},
                            {257, 509},
                            {600011, 1},
                            {2, 70001}},
          .is_representative = true};
}

}  // namespace triptych::bench
