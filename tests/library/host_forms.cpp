// The operations on host arrays: many pieces, pinned memory, and too little device memory.
#include <algorithm>
#include <numeric>

#include "bench/cases/data.hpp"
#include "bench/cases/workload.hpp"
#include "tests/support/devices.hpp"

namespace triptych::testing {
namespace {

using bench::Array;
using bench::Problem;

void expect_right(Compute& compute, const Problem& problem, const Options& chosen,
                  bool pinned = false) {
  const Options options = problem.with_parameters(chosen);
  SCOPED_TRACE(std::string(name_of(problem.op)) + " " + std::string(name_of(problem.dtype)) + " " +
               options.variant);
  const auto array = [&](const Layout& layout) {
    return pinned ? Array(layout, compute.allocate_pinned(layout)) : Array(layout);
  };
  std::vector<Array> inputs;
  for (const Array& seeded : problem.seeded_inputs()) {
    inputs.push_back(array(seeded.layout()));
    bench::copy_elements(seeded.view(), inputs.back().view());
  }
  Array output = array(problem.output_layout());
  bench::poison(output.view());
  compute.run_host(problem.op, bench::views_of(inputs), output.view(), options);
  const bench::Verdict verdict =
      bench::workload_of(problem.op).verify({bench::views_of(inputs), output.view(), options});
  EXPECT_TRUE(verdict.ok()) << verdict.problem();
}

class HostForms : public DeviceTest {};

TEST_P(HostForms, WorkInManyPiecesFromOrdinaryAndPinnedMemory) {
  for (const bool pinned : {false, true}) {
    expect_right(compute(), {Op::distance, DType::f32, 13'000'027}, {}, pinned);
    expect_right(compute(), {Op::sum, DType::f32, 13'000'027}, {}, pinned);
    expect_right(compute(), {Op::transpose, DType::f32, {2701, 2503}}, {}, pinned);
  }
}

TEST_P(HostForms, StreamArraysLargerThanTheDevicesMemory) {
  const auto small = open(GetParam(), {.memory_limit = 1 << 20});
  for (const char* variant : {"textbook", "tuned"}) {
    expect_right(*small, {Op::add, DType::f32, 700'001}, {variant});
    expect_right(*small, {Op::sum, DType::i32, 700'001}, {variant});
    expect_right(*small, {Op::axpy, DType::f32, 700'001}, {variant});
    expect_right(*small, {Op::dot, DType::f32, 700'001}, {variant});
    expect_right(*small, {Op::dot, DType::i32, 700'001}, {variant});
  }
}

TEST_P(HostForms, RefuseWhatCannotStreamBeforeAnyWork) {
  const auto small = open(GetParam(), {.memory_limit = 1 << 20});
  const std::vector<float> in(1 << 20, 1);
  std::vector<float> out(in.size(), 7);
  expect_error(ErrorCode::out_of_memory,
               "needs 8.00 MiB of device memory, with 4.00 MiB in one buffer; there is 1.00 MiB",
               [&] {
                 small->transpose_host({in, {1024, 1024}}, {out, {1024, 1024}});
               });
  EXPECT_EQ(std::ranges::count(out, 7.0F), std::ssize(out));
}

TEST_P(HostForms, GiveBackTheirBuffersWhenTheRoomIsNeeded) {
  const auto small = open(GetParam(), {.memory_limit = 1 << 20});
  expect_right(*small, {Op::add, DType::f32, 700'001}, {});
  expect_right(*small, {Op::transpose, DType::f32, {256, 512}}, {});
  expect_right(*small, {Op::add, DType::f32, 700'001}, {});
  EXPECT_EQ(small->allocate<float>(1 << 18).size_bytes(), 1U << 20);
}

TEST_P(HostForms, MultiplyArraysThatFillTheLimit) {
  const Problem problem{Op::matmul, DType::f32, {256, 256, 16}};
  expect_right(*open(GetParam(), {.memory_limit = problem.bytes()}), problem, {});
}

TEST_P(HostForms, WorkInPlaceOnAPinnedArray) {
  const PinnedArray<float> values = compute().allocate_pinned<float>(3'000'000);
  std::iota(values.begin(), values.end(), 0.0F);
  compute().add_host(values, values, values);
  for (std::size_t i = 0; i < values.size(); ++i)
    ASSERT_EQ(values[i], 2.0F * static_cast<float>(i));
}

TEST_P(HostForms, EachNamedFormComputesItsOwnOperation) {
  const Floats a{8, 3, 12, 0}, b{6, 4, 5, 1};
  Floats out(4), total(1);
  const auto after = [&](auto form, auto... inputs) {
    (compute().*form)(inputs..., out, {});
    return out;
  };
  EXPECT_EQ(after(&Compute::copy_host, a), a);
  EXPECT_EQ(after(&Compute::add_host, a, b), (Floats{14, 7, 17, 1}));
  EXPECT_EQ(after(&Compute::subtract_host, a, b), (Floats{2, -1, 7, -1}));
  EXPECT_EQ(after(&Compute::hadamard_host, a, b), (Floats{48, 12, 60, 0}));
  EXPECT_EQ(after(&Compute::distance_host, a, b), (Floats{10, 5, 13, 1}));
  EXPECT_EQ(after(&Compute::sort_host, a), (Floats{0, 3, 8, 12}));
  compute().matmul_host({a, {2, 2}}, {b, {2, 2}}, {out, {2, 2}});
  EXPECT_EQ(out, (Floats{63, 35, 72, 48}));
  compute().transpose_host({a, {2, 2}}, {out, {2, 2}});
  EXPECT_EQ(out, (Floats{8, 12, 3, 0}));
  compute().blur_host(a, out, {.sigma = 0});
  EXPECT_EQ(out, a);
  compute().sum_host(a, total);
  EXPECT_EQ(total[0], 23);
}

TRIPTYCH_ON_EVERY_DEVICE(HostForms);

class BeyondTwoBillion : public DeviceTest {};

// The array is built on the device, so that the test needs 8 GiB there but little on the host.
TEST_P(BeyondTwoBillion, AddAndSumReachEveryElement) {
  constexpr std::size_t period = 1'000'003, periods = 2150, count = period * periods;
  static_assert(count > 1ULL << 31);
  const DeviceInfo& device = compute().device();
  if (device.kind != DeviceKind::gpu || device.max_buffer_bytes < 8 * count)
    GTEST_SKIP() << "needs a large GPU";

  std::vector<std::int32_t> pattern(period);
  std::iota(pattern.begin(), pattern.end(), 1);
  const auto one_period = compute().upload(pattern);
  const auto all = compute().allocate<std::int32_t>(count);
  for (std::size_t i = 0; i < periods; ++i)
    compute().copy(one_period, all.view(i * period, period));

  std::int32_t factor = 1;
  for (const char* variant : {"textbook", "tuned"}) {
    compute().add(all, all, all, {variant});
    factor *= 2;
    EXPECT_EQ(compute().sum(all, {variant}),
              std::int64_t{factor} * periods * (period * (period + 1) / 2))
        << variant;
    const std::vector<std::int32_t> last = compute().download(all.view(count - period, period));
    EXPECT_TRUE(std::ranges::equal(last, pattern, {}, {}, [&](std::int32_t value) {
      return value * factor;
    })) << variant;
  }
}

TRIPTYCH_ON_EVERY_DEVICE(BeyondTwoBillion);

}  // namespace
}  // namespace triptych::testing
