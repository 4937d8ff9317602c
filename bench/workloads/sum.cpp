#include "kernels/reference/sum.hpp"

#include "bench/cases/parallel.hpp"
#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

Verdict verify(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const auto in = elements<T>(attempt.inputs[0]);
    constexpr std::size_t grain = 1 << 20;
    std::vector<reference::Totals> parts(in.size() / grain + 1);
    parallel_ranges(in.size(), grain, [&](std::size_t first, std::size_t end) {
      reference::Totals part;
      part.add(in.data() + first, end - first);
      parts[first / grain] = part;
    });
    reference::Totals totals;
    for (const reference::Totals& part : parts) totals.add(part);
    return check_every_element<SumOf<T>>(attempt.output, [&](std::size_t) {
      return reference::sum<SumOf<T>>(totals, in.size(), attempt.random_data);
    });
  });
}

}  // namespace

Workload sum_workload() {
  return {.op = Op::sum,
          .rate = Rate::bytes,
          .size_for = any_size,
          .input_shapes = one_input,
          .operations = [](const Shape& size) { return static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = 1 << 28, .small = 1 << 24},
          .awkward_sizes = {0,
                            1,
                            2,
                            31,
                            255,
                            256,
                            257,
                            4095,
                            4096,
                            4097,
                            8193,
                            65537,
                            1000003,
                            {7, 13},
                            {17, 1, 23}},
          .adds_up = true,
          .is_representative = true};
}

}  // namespace triptych::bench
