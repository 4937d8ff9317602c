#pragma once

#include <algorithm>

#include "bench/cases/data.hpp"
#include "bench/measure/workbench.hpp"
#include "tests/support/devices.hpp"

namespace triptych::testing {

/// The project's own variants of `op` that take the type. There must be some.
inline std::vector<Variant> own_variants(Compute& compute, Op op, DType dtype) {
  std::vector<Variant> variants = compute.variants();
  std::erase_if(variants, [&](const Variant& variant) {
    return variant.op != op || variant.kind == VariantKind::yardstick ||
           !variant.unavailable.empty() || std::ranges::count(variant.dtypes, dtype) == 0;
  });
  EXPECT_FALSE(variants.empty()) << name_of(op) << " " << name_of(dtype);
  return variants;
}

inline void expect_every_variant_right(Compute& compute, const bench::Problem& problem) {
  bench::Workbench workbench;
  for (const Variant& variant : own_variants(compute, problem.op, problem.dtype)) {
    const bench::Case one{problem, &compute, {variant.name}, variant.kind};
    const bench::Verdict verdict = workbench.check(one);
    EXPECT_TRUE(verdict.ok()) << one.name() << ": " << verdict.problem();
  }
}

/// Runs `op` on copies of the inputs on the device, into a poisoned output.
inline bench::Array computed(Compute& compute, Op op, const std::vector<HostInput>& inputs,
                             const Options& options) {
  std::vector<Layout> layouts;
  std::vector<AnyView> views;
  for (const HostInput& input : inputs) {
    layouts.push_back({input.dtype(), input.shape()});
    compute.write(input, views.emplace_back(compute.allocate(layouts.back())));
  }
  bench::Array result(output_layout(op, layouts, options));
  const AnyView out = compute.allocate(result.layout());
  bench::poison(result.view());
  compute.write(result.view(), out);
  compute.run(op, views, out, options);
  compute.read(out, result.view());
  return result;
}

/// Whether the operation's check lets `output` pass, by the bounds that hold for any data.
inline bench::Verdict judged(Op op, const std::vector<HostInput>& inputs, HostInput output,
                             const Options& options = {}) {
  return bench::workload_of(op).verify({inputs, output, options, false});
}

/// The same on data of the test's own choice.
inline void expect_every_variant_right(Compute& compute, Op op,
                                       const std::vector<HostInput>& inputs, Options options = {}) {
  for (const Variant& variant : own_variants(compute, op, inputs[0].dtype())) {
    options.variant = variant.name;
    const bench::Array result = computed(compute, op, inputs, options);
    EXPECT_EQ(judged(op, inputs, result.view(), options).problem(), "") << variant.name;
  }
}

}  // namespace triptych::testing
