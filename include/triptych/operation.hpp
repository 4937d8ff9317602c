// The operations and their variants, as data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "triptych/dtype.hpp"
#include "triptych/shape.hpp"

namespace triptych {

enum class Op {
  hello,
  copy,
  add,
  subtract,
  hadamard,
  distance,
  matmul,
  transpose,
  sum,
  sort,
  blur,
  axpy,
  dot,
  scan,
  histogram,
  argsort,
  pairwise
};

/// How the output depends on the inputs.
enum class Access {
  element_wise,  ///< may work in place, and streams through a device in pieces
  reduction,     ///< streams through a device in pieces
  whole,         ///< needs all of its arrays on the device at once
};

/// The type and shape of an array, without the elements.
struct Layout {
  DType dtype = DType::f32;
  Shape shape{};

  std::size_t size_bytes() const { return shape.size() * size_of(dtype); }
  bool operator==(const Layout&) const = default;
};

/// The numbers from `low` to `high`, both included.
struct Interval {
  double low = 0, high = 0;
  bool operator==(const Interval&) const = default;
};

struct Options {
  /// A variant asked for by name runs or throws; it never falls back to another.
  std::string variant = "tuned";
  /// One of the variant's `configurations`. Empty: the stored winner, or else the default.
  std::string configuration{};
  /// `blur` only: the Gaussian's standard deviation, in elements.
  double sigma = 1.0;
  /// `axpy` only: the factor of x.
  double alpha = 1.0;
  /// `scan` only: each sum stops before its own element, so the first is 0.
  bool exclusive = false;
  /// `histogram` only: how many bins of equal width divide the range, which must be given.
  std::size_t bins = 10;
  std::optional<Interval> range{};
};

/// A field of `Options` that belongs to one operation, for code that meets it by name.
struct Parameter {
  std::string_view name;  ///< `triptych run` takes it as --name
  std::string_view meaning;
  /// Throws `Error` if the text is no such value.
  void (*set)(Options& options, std::string_view text);
  std::string (*get)(const Options& options);
  /// Values beside the default at which every variant is tested.
  std::vector<std::string_view> test_values{};
  /// It takes no value on a command line, where naming it sets it to "true".
  bool is_flag = false;
};

/// All that the library and its commands know about an operation.
struct OpInfo {
  Op op;
  std::string_view name;
  std::string_view meaning;
  std::size_t input_count;
  std::vector<DType> dtypes;  ///< of the inputs
  Access access;

  std::vector<Parameter> parameters{};
  /// How many dimensions an input has, if only one number will do.
  std::optional<std::size_t> input_rank{};
  /// Checks the shapes and the parameters, and gives the output. Call it through `output_layout`.
  Layout (*output)(std::span<const Layout> inputs, const Options& options) = nullptr;
  /// No result or partial result passes this, if no element of the first and last input passes
  /// `a` and `b`. It tells whether integers would wrap. Null if results are no larger than inputs.
  long double (*largest_result)(const Shape& first, long double a, long double b) = nullptr;
  /// It makes an image of an image, one channel at a time.
  bool filters_images = false;
  /// Its inputs are coordinates, so one table of points can give them all.
  bool takes_points = false;
};

std::span<const OpInfo> operations();
const OpInfo& describe(Op op);
std::string_view name_of(Op op);
/// Throws `Error`, listing the valid names.
Op parse_op(std::string_view name);

/// The output that `op` makes of these inputs. Throws `Error` if they or the options do not suit
/// it.
Layout output_layout(Op op, std::span<const Layout> inputs, const Options& options);
Layout output_layout(Op op, std::span<const Layout> inputs);

enum class VariantKind {
  own,        ///< this project's code, at full precision
  opt_in,     ///< this project's code, with arithmetic that differs from the type's own
  yardstick,  ///< a vendor's library, to measure against
};

/// "own", "opt-in" or "yardstick".
std::string_view name_of(VariantKind kind);

/// A set of tile parameters that a variant can run with, for inputs of one type.
struct Configuration {
  DType dtype;
  std::string name;
  /// Whether the tuning store has made this one the default.
  bool stored = false;
};

/// One way in which a device computes an operation.
struct Variant {
  Op op;
  std::string name;
  std::string idea;
  std::vector<DType> dtypes{};
  VariantKind kind = VariantKind::own;
  /// The first of each type is the default, unless another is `stored`. Empty if there is nothing
  /// to tune.
  std::vector<Configuration> configurations{};
  /// Why it cannot run on this device; empty if it can.
  std::string unavailable{};
  /// The types for which an OpenCL variant uses instructions that only NVIDIA has.
  std::vector<DType> nvidia_only{};
  /// For a yardstick that can run: its library and version, such as "cuBLAS 13.0.2".
  std::string library{};
};

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  bool operator==(const Dim3&) const = default;
};

/// What one thread of `hello` reports about itself.
struct ThreadId {
  Dim3 block;
  Dim3 thread;
  bool operator==(const ThreadId&) const = default;
};

}  // namespace triptych
