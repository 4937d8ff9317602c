#include "backends/core/histogram_bins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "backends/core/fail.hpp"
#include "triptych/compute.hpp"

namespace triptych::detail {
namespace {

/// The edges of numpy.linspace, rounded to floats if the values are floats.
class Edges {
 public:
  Edges(DType dtype, const Options& options)
      : outer_(outer_edges(options)), bins_(options.bins), is_float_(dtype == DType::f32) {}

  std::size_t bins() const { return bins_; }
  double width() const { return (outer_.high - outer_.low) / static_cast<double>(bins_); }

  double operator[](std::size_t index) const {
    // Volatile, because a fused multiply-add would round once where NumPy rounds twice.
    const volatile double offset = static_cast<double>(index) * width();
    const double edge = index == bins_ ? outer_.high : offset + outer_.low;
    return is_float_ ? static_cast<float>(edge) : edge;
  }

  /// The most by which rounding has moved an edge.
  double rounding() const {
    const double magnitude = std::max(std::fabs(outer_.low), std::fabs(outer_.high));
    return magnitude * (is_float_ ? 0x1p-23 : 0x1p-50);
  }

  bool are_distinct() const {
    if (width() > 2 * rounding()) return true;
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      if ((*this)[bin] >= (*this)[bin + 1]) return false;
    }
    return true;
  }

 private:
  Interval outer_;
  std::size_t bins_;
  bool is_float_;
};

/// The least `T` that is not below `edge`, or else the greatest.
template <class T>
T least_from(double edge) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>)
    edge = std::clamp<double>(std::ceil(edge), Limits::min(), Limits::max());
  return static_cast<T>(edge);
}

template <class T>
std::vector<T> table_of_edges(const Options& options) {
  const Edges edges(dtype_of<T>, options);
  std::vector<T> table(edges.bins());
  for (std::size_t bin = 0; bin < table.size(); ++bin) table[bin] = least_from<T>(edges[bin]);
  return table;
}

template <class T>
BinRule<T> rule_for(const Edges& edges) {
  using Real = typename BinRule<T>::Real;
  using Limits = std::numeric_limits<T>;
  double low = edges[0], high = edges[edges.bins()], scale = 1 / edges.width();
  std::size_t last = edges.bins() - 1;
  if constexpr (std::is_integral_v<T>) {
    low = std::max<double>(std::ceil(low), Limits::min());
    high = std::min<double>(std::floor(high), Limits::max());
    if (low > high) return {.low = 1, .high = 0, .scale = 0, .start = 0, .trusted = 0, .last = 0};
    if (low == high) scale = 0;  // it might not fit a float, and would only multiply zero
    while (edges[last] > high) --last;
  }
  // Half a unit further on, integers lie clear of edges that are integers too.
  const bool edges_are_whole = std::is_integral_v<T> && edges[0] == std::floor(edges[0]) &&
                               edges.width() == std::floor(edges.width());
  const double first_position = (low - edges[0] + (edges_are_whole ? 0.5 : 0)) / edges.width();
  // Of a position, in bins: the rounding of two edges, and that of the kernel's few steps.
  const double error = 2 * edges.rounding() / edges.width() +
                       4 * static_cast<double>(edges.bins()) * std::numeric_limits<Real>::epsilon();
  return {.low = static_cast<T>(low),
          .high = static_cast<T>(high),
          .scale = static_cast<Real>(scale),
          .start = static_cast<Real>(first_position),
          .trusted = static_cast<Real>(0.5 - error),
          .last = static_cast<std::int32_t>(last)};
}

}  // namespace

Interval outer_edges(const Options& options) {
  const auto [low, high] = options.range.value_or(Interval{});
  return low == high ? Interval{low - 0.5, high + 0.5} : Interval{low, high};
}

void check_bins(DType dtype, const Options& options) {
  if (options.bins < 1 || options.bins > max_bins)
    reject("bins is {}; give a whole number from 1 to {}", options.bins, max_bins);
  if (!options.range) reject("needs a range; give the outer edges of the bins, as in 0,255");
  const auto [low, high] = *options.range;
  if (!std::isfinite(low) || !std::isfinite(high) || low > high)
    reject("the range is {},{}; give two finite numbers, the lower first", low, high);

  const Edges edges(dtype, options);
  const double span = edges[options.bins] - edges[0];
  const auto is_normal = [&](double value) {
    return dtype == DType::f32 ? std::isnormal(static_cast<float>(value)) : std::isnormal(value);
  };
  const char* const or_f64 = dtype == DType::f32 ? ", or compute in f64" : "";
  if (!std::isfinite(edges[0]) || !std::isfinite(edges[options.bins]))
    reject("the range {},{} reaches beyond {}; narrow it{}", low, high, name_of(dtype), or_f64);
  if (!std::isfinite(span) || (span > 1 && !(is_normal(span) && is_normal(1 / edges.width()))))
    reject("the range {},{} is too wide for {}; narrow it{}", low, high, name_of(dtype), or_f64);
  if (edges.width() > 0 && !is_normal(edges.width())) {
    reject("bins of width {:.2g} are too narrow for {}; use fewer bins or a wider range{}",
           edges.width(), name_of(dtype), or_f64);
  }
  if (!edges.are_distinct()) {
    reject("{} cannot tell {} bins apart in the range {},{}; use fewer bins or a wider range{}",
           name_of(dtype), options.bins, low, high, or_f64);
  }
}

template <class T>
Bins<T> bins_of(const Call& call) {
  const Edges edges(dtype_of<T>, call.options);
  const auto [low, high] = outer_edges(call.options);
  const auto upload = [&call] { return call.compute.upload(table_of_edges<T>(call.options)); };
  const std::string key =
      fmt::format("edges {} {} {:a} {:a}", name_of(dtype_of<T>), edges.bins(), low, high);
  return {rule_for<T>(edges), call.lookup_table(key, upload)};
}

template Bins<float> bins_of(const Call& call);
template Bins<double> bins_of(const Call& call);
template Bins<std::int32_t> bins_of(const Call& call);

}  // namespace triptych::detail
