// All that the tests and the benchmarks need to know about an operation. Both are driven by these
// descriptions, so a new operation adds one to bench/workloads and changes no runner.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "bench/cases/array.hpp"
#include "bench/cases/checker.hpp"
#include "bench/cases/data.hpp"
#include "triptych/operation.hpp"

namespace triptych::bench {

/// An output, and what it was computed from.
struct Attempt {
  std::span<const HostInput> inputs;
  HostInput output;
  const Options& options;
  /// Rounding errors on random data mostly cancel, which allows a tighter bound than on any data.
  bool random_data = true;

  DType dtype() const { return inputs[0].dtype(); }
};

/// What an operation's speed is quoted in, each second.
enum class Rate { bytes, flops, elements };

/// The sizes that `compare` takes when it is given none.
struct DefaultSizes {
  Shape large;  ///< for a GPU, or a CPU with 12 threads or more
  Shape small;  ///< for other CPUs
  /// Set if the variants below `tuned` would take too long on a CPU at those sizes.
  std::optional<Shape> slow_variants{};

  /// A further size for large devices, at which plain, overlapped and pinned copies are compared.
  std::optional<Shape> with_copies{};
};

struct Workload {
  Op op;
  Rate rate;
  /// The size, as it stands in a benchmark's name, that a user's size means for this operation.
  /// One number is a count of elements. Nothing if the size has the wrong number of dimensions.
  std::function<std::optional<Shape>(const Shape& requested)> size_for;
  std::function<std::vector<Shape>(const Shape& size)> input_shapes;
  /// Arithmetic operations that the result needs, whatever a variant really spends.
  std::function<double(const Shape& size)> operations;
  std::function<Verdict(const Attempt& attempt)> verify;
  DefaultSizes default_sizes;
  /// Sizes at which kernels go wrong: 0, 1, primes, and one off every tile.
  std::vector<Shape> awkward_sizes;
  /// Sets the parameters that a case of this type and size runs with, if not the default ones.
  std::function<void(Options& options, DType dtype, const Shape& size)> set_parameters{};
  /// Its data must not cancel, or a result could pass its check with whole blocks missing.
  bool adds_up = false;
  /// Its speed depends on the values, so it can be measured on other data than random.
  bool depends_on_data = false;
  /// It stands for its kind of work, so a survey of all operations measures it in every way.
  bool is_representative = false;
};

/// Every operation on arrays, which leaves out `hello`.
const std::vector<Workload>& workloads();
/// Throws `Error` if `op` has none.
const Workload& workload_of(Op op);

/// An operation at one type and size.
struct Problem {
  Op op;
  DType dtype;
  Shape size;
  Data data = Data::random;

  std::vector<Layout> input_layouts() const;
  /// `options`, with the parameters that follow from this problem.
  Options with_parameters(Options options) const;
  Layout output_layout() const;
  /// Each input read once, and the output written once.
  std::size_t bytes() const;
  /// The same inputs on every machine.
  std::vector<Array> seeded_inputs() const;

  bool operator==(const Problem&) const = default;
};

// Pieces for descriptions.

inline std::optional<Shape> any_size(const Shape& requested) { return requested; }
inline std::optional<Shape> one_dimension(const Shape& requested) {
  return requested.rank() == 1 ? std::optional(requested) : std::nullopt;
}
inline std::vector<Shape> one_input(const Shape& size) { return {size}; }
inline std::vector<Shape> two_inputs(const Shape& size) { return {size, size}; }
/// The side of the square that has about `count` elements.
std::size_t square_side(std::size_t count);

}  // namespace triptych::bench
