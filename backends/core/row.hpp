// A variant is one row in its backend's table. Tests, benchmarks and listings enumerate the rows.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "backends/core/call.hpp"
#include "triptych/operation.hpp"

namespace triptych::detail {

template <class... Ts>
struct Types {};
using Floats = Types<float, double>;
using Numbers = Types<float, double, std::int32_t>;
using Halves = Types<f16, bf16>;
using NumbersAndHalves = Types<float, double, std::int32_t, f16, bf16>;

struct Row {
  Variant variant;
  /// Queues the work. `queue` is the `Queue` of the backend whose table holds this row.
  std::function<void(void* queue, const Call& call)> launch;
  /// Why the row cannot run, or nothing. A function, so that libraries load on first use.
  std::function<std::string()> obstacle{};
  /// What `Variant::library` says. Called only if the row can run.
  std::function<std::string()> library{};

  Row&& opt_in() && {
    variant.kind = VariantKind::opt_in;
    return std::move(*this);
  }
  Row&& yardstick(std::function<std::string()> why_missing = {},
                  std::function<std::string()> version = {}) && {
    variant.kind = VariantKind::yardstick;
    library = std::move(version);
    if (why_missing) obstacle = std::move(why_missing);
    return std::move(*this);
  }
  Row&& only_if(bool condition, const std::string& reason_otherwise) && {
    if (!condition) obstacle = [reason_otherwise] { return reason_otherwise; };
    return std::move(*this);
  }
  Row&& nvidia_only_if(bool uses_ptx) && {
    if (uses_ptx) variant.nvidia_only = variant.dtypes;
    return std::move(*this);
  }
  /// Offers `triptych tune` these candidates. The first is the default.
  Row&& tunable(DType dtype, const std::vector<std::string>& names) && {
    for (const std::string& name : names) variant.configurations.push_back({dtype, name});
    return std::move(*this);
  }
};

using Table = std::vector<Row>;

/// Builds the rows of one backend. Each backend has one of these, named `row`.
template <class Queue>
struct RowMaker {
  /// `launcher(queue, call)` is compiled for each of `Ts`, with `call` a `TypedCall` of it.
  template <class... Ts, class Launcher>
  Row operator()(Op op, const char* name, Types<Ts...> /*types*/, const char* idea,
                 Launcher launcher) const {
    return {{op, name, idea, {dtype_of<Ts>...}}, [launcher](void* queue, const Call& call) {
              ((call.dtype() == dtype_of<Ts>
                    ? launcher(*static_cast<Queue*>(queue), TypedCall<Ts>{call})
                    : void()),
               ...);
            }};
  }
};

/// The row of a library whose headers were missing at build time.
inline Row unbuilt_yardstick(Op op, const char* name, const char* idea, const std::string& fix) {
  return Row{{op, name, idea, {DType::f32, DType::f64}}, {}}.yardstick(
      [fix] { return "not built; " + fix + " and build again"; });
}

/// Puts a file's rows in its backend's table, so that no other file has to list them:
/// `const Registered registered(sum_rows);`. An operation's own rows stand in one file, in the
/// order of their ladder.
template <class Device>
class RowRegistration {
 public:
  explicit RowRegistration(Table (*rows)(const Device&)) { sources().emplace_back(rows); }
  explicit RowRegistration(Table (*rows)()) {
    sources().emplace_back([rows](const Device& /*unused*/) { return rows(); });
  }

  static Table table_for(const Device& device) {
    Table table;
    for (const auto& source : sources()) {
      for (Row& each : source(device)) table.push_back(std::move(each));
    }
    return table;
  }

 private:
  static auto& sources() {
    static std::vector<std::function<Table(const Device&)>> registered;
    return registered;
  }
};

inline Table concatenate(std::initializer_list<Table> tables) {
  Table all;
  for (const Table& table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

}  // namespace triptych::detail
