#include "backends/core/description.hpp"

namespace triptych::detail {
namespace {

const Described sort({.op = Op::sort,
                      .name = "sort",
                      .meaning = "a stable sort, ascending",
                      .input_count = 1,
                      .dtypes = {DType::f32, DType::f64, DType::i32},
                      .access = Access::whole,
                      .input_rank = 1,
                      .output = like_the_inputs});

}  // namespace
}  // namespace triptych::detail
