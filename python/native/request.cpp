#include "python/native/request.hpp"

#include "common/operation_traits.hpp"
#include "common/reject.hpp"

namespace triptych::python {

void Request::check_rank(const Dimensions& input) const {
  if (info.input_rank && input.size() != *info.input_rank) {
    reject("{} takes arrays of {} dimension(s), but got the shape {}; reshape it", info.name,
           *info.input_rank, text_of(tuple_of(input)));
  }
  if (info.access != Access::whole || flattens(info)) return;
  if (input.empty() || input.size() > Shape::max_rank) {
    reject("{} takes 1 to {} dimensions, but got the shape {}; reshape it, or loop over an axis",
           info.name, Shape::max_rank, text_of(tuple_of(input)));
  }
}

Dimensions Request::result_dimensions(const Dimensions& input, const Shape& output) const {
  if (info.access == Access::element_wise) return input;
  // A parameter could choose the count of results, and one of them would still be an array.
  const bool is_scalar = info.access == Access::reduction && info.parameters.empty();
  if (is_scalar) return {};
  return {output.extents().begin(), output.extents().end()};
}

}  // namespace triptych::python
