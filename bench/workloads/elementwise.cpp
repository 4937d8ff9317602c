#include "kernels/reference/elementwise.hpp"

#include "bench/cases/workload.hpp"
#include "kernels/reference/distance.hpp"

namespace triptych::bench {
namespace {

/// `expected(a, b)` is the reference for one pair of elements.
template <class T, class Reference>
Verdict check_pairs(const Attempt& attempt, Reference expected) {
  const auto a = elements<T>(attempt.inputs.front()), b = elements<T>(attempt.inputs.back());
  return check_every_element<T>(attempt.output,
                                [&](std::size_t i) { return expected(a[i], b[i]); });
}

Verdict verify_copy(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    return check_pairs<T>(attempt, [](T a, T) {
      return reference::Expected<T>{static_cast<reference::Wider<T>>(a)};
    });
  });
}

template <class Operation>
Verdict verify_arithmetic(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    return check_pairs<T>(attempt,
                          [](T a, T b) { return reference::elementwise(a, b, Operation{}); });
  });
}

Verdict verify_distance(const Attempt& attempt) {
  return with_float(attempt.dtype(), [&]<class T>(T) {
    return check_pairs<T>(attempt, [](T x, T y) { return reference::distance(x, y); });
  });
}

Workload elementwise(Op op, double operations_each, std::size_t large_size,
                     Verdict (*verify)(const Attempt&)) {
  return {.op = op,
          .rate = Rate::bytes,
          .size_for = any_size,
          .input_shapes = describe(op).input_count == 1 ? one_input : two_inputs,
          .operations =
              [=](const Shape& size) { return operations_each * static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = large_size, .small = 1 << 24},
          .awkward_sizes = {0,
                            1,
                            2,
                            3,
                            5,
                            255,
                            256,
                            257,
                            1023,
                            1024,
                            1025,
                            65537,
                            200003,
                            {0, 4},
                            {7, 13},
                            {1, 300},
                            {3, 1, 5},
                            {17, 19, 23}}};
}

}  // namespace

std::vector<Workload> elementwise_workloads() {
  Workload add = elementwise(Op::add, 1, 1 << 28, verify_arithmetic<std::plus<>>);
  add.is_representative = true;
  Workload distance = elementwise(Op::distance, 4, 1 << 28, verify_distance);
  distance.default_sizes.with_copies = 100'000'000;  // the size that courses quote
  // A copy of 512^3 elements is the floor under a blur. Subtract and hadamard only repeat add.
  return {elementwise(Op::copy, 0, 1 << 27, verify_copy), add,
          elementwise(Op::subtract, 1, 1 << 25, verify_arithmetic<std::minus<>>),
          elementwise(Op::hadamard, 1, 1 << 25, verify_arithmetic<std::multiplies<>>), distance};
}

}  // namespace triptych::bench
