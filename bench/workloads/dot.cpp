#include "kernels/reference/dot.hpp"

#include "bench/cases/parallel.hpp"
#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

Verdict verify(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const auto x = elements<T>(attempt.inputs[0]), y = elements<T>(attempt.inputs[1]);
    constexpr std::size_t grain = 1 << 20;
    std::vector<reference::Products> parts(x.size() / grain + 1);
    parallel_ranges(x.size(), grain, [&](std::size_t first, std::size_t end) {
      reference::Products part;
      part.add(x.data() + first, y.data() + first, end - first);
      parts[first / grain] = part;
    });
    reference::Products products;
    for (const reference::Products& part : parts) products.add(part);
    return check_every_element<SumOf<T>>(attempt.output, [&](std::size_t) {
      return reference::dot<SumOf<T>>(products, x.size(), attempt.random_data);
    });
  });
}

}  // namespace

Workload dot_workload() {
  return {.op = Op::dot,
          .rate = Rate::bytes,
          .size_for = one_dimension,
          .input_shapes = two_inputs,
          .operations = [](const Shape& size) { return 2.0 * static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = 1 << 28, .small = 1 << 24},
          .awkward_sizes = {0, 1, 2, 31, 255, 257, 1023, 4096, 4097, 16385, 140009, 1000003},
          .adds_up = true};
}

}  // namespace triptych::bench
