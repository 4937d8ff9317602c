#include <cstdint>

#include "backends/core/description.hpp"

namespace triptych::detail {
namespace {

Layout positions(std::span<const Layout> inputs, const Options& /*options*/) {
  constexpr std::size_t most_keys = std::size_t{INT32_MAX} + 1;
  if (inputs[0].shape.size() > most_keys) {
    reject("got {} keys, but its positions are i32, which number 2^31 at most; use fewer keys",
           inputs[0].shape.size());
  }
  return {DType::i32, inputs[0].shape};
}

const Described argsort({.op = Op::argsort,
                         .name = "argsort",
                         .meaning = "the positions of the keys, in the order of a stable sort",
                         .input_count = 1,
                         .dtypes = {DType::f32, DType::f64, DType::i32},
                         .access = Access::whole,
                         .input_rank = 1,
                         .output = positions});

}  // namespace
}  // namespace triptych::detail
