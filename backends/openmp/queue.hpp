// What an OpenMP launcher works with. There is no queue to wait on: a launcher does the work.
#pragma once

#include "backends/core/row.hpp"
#include "kernels/openmp/isa.hpp"

namespace triptych::openmp {

using detail::Call;
using detail::Floats;
using detail::Numbers;
using detail::Table;
using detail::TypedCall;
using detail::Wrapping;

struct Queue {
  Cpu cpu;
};

inline constexpr detail::RowMaker<Queue> row;
using Registered = detail::RowRegistration<Cpu>;

/// Working memory for `count` objects of any plain type.
template <class T>
T* scratch_for(const Call& call, size_t count) {
  if (count == 0) return nullptr;
  const size_t words = detail::ceil_div(count * sizeof(T), sizeof(std::int32_t));
  return detail::address_of<T>(call.scratch({DType::i32, words}));
}

namespace idea {
inline constexpr const char* serial = "one plain loop on one core";
inline constexpr const char* parallel_for = "the same loop under `omp parallel for`";
inline constexpr const char* streaming = "vector code, with stores that bypass the cache";
}  // namespace idea

}  // namespace triptych::openmp
