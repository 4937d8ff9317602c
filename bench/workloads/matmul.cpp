#include "kernels/reference/matmul.hpp"

#include <algorithm>

#include "bench/cases/data.hpp"
#include "bench/cases/workload.hpp"
#include "bench/workloads/matmul_checksums.hpp"

namespace triptych::bench {
namespace {

/// Up to this many multiplications, every element is compared with the reference.
constexpr double full_check_limit = 1 << 25;

/// The error allowed in an element, relative to the sum of its terms' magnitudes.
template <class Out>
double allowance(const Attempt& attempt, std::size_t terms) {
  const auto k = static_cast<double>(terms);
  const std::string& variant = attempt.options.variant;
  double roundings = attempt.random_data ? 4 + 2 * std::sqrt(k) : 1 + k;
  // Tensor cores truncate as they accumulate, so their errors add up instead of cancelling.
  if (size_of(attempt.dtype()) == 2 || variant == "tf32") roundings += k / 4;
  // These round their inputs: to 11 bits, and to 22 with the product of the residuals left out.
  if (variant == "tf32") roundings += 2 * 0x1p13 + 4;
  if (variant == "split-f16") roundings += 3 * 4;
  return roundings * static_cast<double>(reference::unit_roundoff<Out>);
}

/// Compares a seeded sample of the elements, and all of any row that its checksums suspect.
template <class Out, class In>
Verdict check_by_rows(const reference::Matmul<Out, In>& product, const Out* c, std::size_t m) {
  const std::size_t n = product.n, k = product.k;
  // Each term of a sample misses the cache, so a long K gets fewer samples.
  const std::size_t samples = std::clamp<std::size_t>((1 << 23) / k, 8, 4096);
  const RowChecksums<Out, In> checksums(product);
  return check_ranges(m, 8 + (1 << 20) / (n + k), [&](std::size_t first, std::size_t end) {
    const std::vector<bool> suspects = checksums.suspects(c, first, end);
    Verdict verdict;
    for (std::size_t row = first; row < end; ++row) {
      const bool is_suspect = suspects[row - first];
      const std::size_t count = is_suspect ? n : (row + 1) * samples / m - row * samples / m;
      for (std::size_t i = 0; i < count && verdict.ok(); ++i) {
        const std::size_t column = is_suspect ? i : random_bits(8, row * n + i) % n;
        verdict.compare<Out>(row * n + column, c[row * n + column], product(row, column));
      }
    }
    return verdict;
  });
}

template <class In>
Verdict verify_typed(const Attempt& attempt) {
  using Out = ProductOf<In>;
  const std::size_t m = attempt.output.shape()[0], n = attempt.output.shape()[1];
  const std::size_t k = attempt.inputs[0].shape()[1];
  const reference::Matmul<Out, In> product{elements<In>(attempt.inputs[0]).data(),
                                           elements<In>(attempt.inputs[1]).data(), n, k,
                                           allowance<Out>(attempt, k)};
  if (static_cast<double>(m * n) * static_cast<double>(k) <= full_check_limit) {
    return check_every_element<Out>(
        attempt.output, [&](std::size_t i) { return product(i / n, i % n); },
        1 + (1 << 20) / (k + 1));
  }
  return check_by_rows(product, elements<Out>(attempt.output).data(), m);
}

Verdict verify(const Attempt& attempt) {
  if (attempt.dtype() == DType::f16) return verify_typed<f16>(attempt);
  if (attempt.dtype() == DType::bf16) return verify_typed<bf16>(attempt);
  return with_number(attempt.dtype(), [&]<class T>(T) { return verify_typed<T>(attempt); });
}

/// Sizes are M x N x K.
std::optional<Shape> size_for(const Shape& requested) {
  const std::size_t side = square_side(requested[0]);
  if (requested.rank() == 1) return Shape(side, side, side);
  return requested.rank() == 3 ? std::optional(requested) : std::nullopt;
}

}  // namespace

Workload matmul_workload() {
  return {.op = Op::matmul,
          .rate = Rate::flops,
          .size_for = size_for,
          .input_shapes =
              [](const Shape& size) {
                return std::vector<Shape>{{size[0], size[2]}, {size[2], size[1]}};
              },
          .operations = [](const Shape& size) { return 2.0 * static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = {4096, 4096, 4096},
                            .small = {1024, 1024, 1024},
                            .slow_variants = Shape(384, 384, 384)},
          .awkward_sizes = {{0, 3, 4},
                            {3, 0, 4},
                            {3, 4, 0},
                            {1, 1, 1},
                            {1, 67, 31},
                            {67, 1, 31},
                            {67, 31, 1},
                            {2, 3, 5},
                            {31, 33, 17},
                            {64, 64, 64},
                            {127, 129, 65},
                            {129, 127, 63},
                            {128, 256, 128},
                            {257, 255, 33},
                            {136, 264, 200},
                            {5, 8, 2051},
                            {130, 7, 2056},
                            {300, 520, 392}},
          .is_representative = true};
}

}  // namespace triptych::bench
