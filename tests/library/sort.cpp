// The inputs that random data never holds: special values, duplicates, and order already there.
#include "kernels/reference/sort.hpp"

#include <cstring>
#include <limits>
#include <map>

#include "kernels/reference/argsort.hpp"
#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

using bench::random_bits;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
std::vector<Bits<T>> bits_of(const std::vector<T>& values) {
  std::vector<Bits<T>> bits(values.size());
  std::memcpy(bits.data(), values.data(), values.size() * sizeof(T));
  return bits;
}

/// A NaN, quiet or signalling, whose sign and payload come from `random`.
template <class T>
T nan_from(std::uint64_t random) {
  const auto exponent = std::bit_cast<Bits<T>>(std::numeric_limits<T>::infinity());
  return std::bit_cast<T>(static_cast<Bits<T>>(random | exponent | 1));
}

template <class T>
T special_from(std::uint64_t random) {
  using Limits = std::numeric_limits<T>;
  const std::uint64_t choice = random_bits(2, random);
  if constexpr (std::is_integral_v<T>) {
    return std::array<T, 5>{Limits::min(), -1, 0, Limits::max() - 1, Limits::max()}[choice % 5];
  } else {
    const std::array<T, 6> magnitudes{
        0, Limits::denorm_min(), 1, Limits::max(), Limits::infinity(), nan_from<T>(random)};
    return std::copysign(magnitudes[choice % 6], choice % 12 < 6 ? T{1} : T{-1});
  }
}

template <class T>
std::map<std::string, std::vector<T>> hard_inputs(std::size_t n) {
  std::map<std::string, std::vector<T>> inputs;
  const auto add = [&](const char* name, const std::function<T(std::size_t, std::uint64_t)>& at) {
    std::vector<T>& values = inputs[name];
    for (std::size_t i = 0; i < n; ++i) values.push_back(at(i, random_bits(1, i)));
  };
  add("special values", [](auto, auto random) { return special_from<T>(random); });
  add("duplicates and a rare special value", [](auto, auto random) {
    return random % 97 == 0 ? special_from<T>(random) : static_cast<T>(random % 1000) - 500;
  });
  add("sorted", [](auto i, auto) { return static_cast<T>(i) - 20; });
  add("reversed", [](auto i, auto) { return 20 - static_cast<T>(i); });
  if constexpr (std::is_integral_v<T>) {
    add("all the greatest", [](auto, auto) { return std::numeric_limits<T>::max(); });
  } else {
    add("all NaNs", [](auto, auto random) { return nan_from<T>(random); });
    add("all zeros", [](auto, auto random) { return random % 2 == 0 ? T{0} : -T{0}; });
  }
  return inputs;
}

class Sort : public DeviceTest {
 protected:
  template <class T>
  static void expect_stable_result(const std::vector<T>& input, const std::vector<T>& sorted) {
    const auto expected = bits_of(sorted);
    const auto in = compute().upload(input);
    bool any_ran = false;
    for (const Variant& variant : compute().variants()) {
      if (variant.op != Op::sort || !variant.unavailable.empty() ||
          std::ranges::count(variant.dtypes, dtype_of<T>) == 0) {
        continue;
      }
      any_ran = true;
      const auto out = compute().upload(std::vector<T>(input.size(), 12345));
      compute().sort(in, out, {.variant = variant.name});
      const auto got = bits_of(compute().download(out));
      const auto [wrong, right] = std::ranges::mismatch(got, expected);
      EXPECT_TRUE(wrong == got.end())
          << variant.name << ": element " << wrong - got.begin() << " has the bits " << std::hex
          << *wrong << ", not " << *right;
    }
    if (!any_ran) GTEST_SKIP() << "this device does not take " << name_of(dtype_of<T>);
  }

  /// With the libraries too, since a yardstick must give the same result.
  static void expect_stable_order(HostInput keys) {
    for (const Variant& variant : compute().variants()) {
      if (variant.op != Op::argsort || !variant.unavailable.empty() ||
          std::ranges::count(variant.dtypes, keys.dtype()) == 0) {
        continue;
      }
      const bench::Array order = computed(compute(), Op::argsort, {keys}, {variant.name});
      EXPECT_EQ(judged(Op::argsort, {keys}, order.view()).problem(), "")
          << "argsort " << variant.name;
    }
  }

  /// The sizes are part of a tile, one merge pass, and several passes with an odd run left over.
  /// At the last, a GPU takes its radix sort.
  template <class T>
  static void expect_right_on_hard_inputs() {
    for (const std::size_t n : {45, 9001, 139999}) {
      for (const auto& [name, input] : hard_inputs<T>(n)) {
        SCOPED_TRACE(name + ", size " + std::to_string(n));
        expect_stable_result(input, reference::sort<T>(input));
        expect_stable_order(input);
      }
    }
  }
};

TEST_P(Sort, PutsNansLastAndKeepsEqualElementsInOrder) {
  const float inf = std::numeric_limits<float>::infinity();
  const auto nan = std::bit_cast<float>(0x7fc00002U), minus_nan = std::bit_cast<float>(0xffc00001U);
  expect_stable_result<float>({nan, 0.0F, inf, minus_nan, -0.0F, 1, -inf, 0.0F, -1},
                              {-inf, -1, 0.0F, -0.0F, 0.0F, 1, inf, nan, minus_nan});
}

TEST_P(Sort, GivesThePositionsOfEqualKeysInOrder) {
  const auto keys = compute().upload(Floats{std::nanf(""), 0.0F, 1, -0.0F, -std::nanf(""), -1});
  const auto order = compute().allocate<std::int32_t>(6);
  compute().argsort(keys, order);
  EXPECT_THAT(compute().download(order), ::testing::ElementsAre(5, 1, 3, 2, 0, 4));
}

TEST_P(Sort, IsExactOnHardF32) { expect_right_on_hard_inputs<float>(); }
TEST_P(Sort, IsExactOnHardF64) { expect_right_on_hard_inputs<double>(); }
TEST_P(Sort, IsExactOnHardI32) { expect_right_on_hard_inputs<std::int32_t>(); }

TRIPTYCH_ON_EVERY_DEVICE(Sort);

class LongSort : public DeviceTest {
 protected:
  /// Enough keys for several waves of a GPU's largest tiles.
  template <class T>
  static void expect_right() {
    const std::size_t n = compute().device().compute_units * 480'000 / sizeof(T) + 1;
    std::vector<T> keys(n);
    bench::fill_seeded(keys, 1);
    for (std::size_t i = 0; i < n / 4; i += 997) keys[i] = special_from<T>(random_bits(1, i));
    std::fill(keys.begin() + n / 2, keys.begin() + n / 4 * 3, T{7});
    for (const Op op : {Op::sort, Op::argsort}) {
      const bench::Array result = computed(compute(), op, {keys}, {});
      EXPECT_EQ(judged(op, {keys}, result.view()).problem(), "") << name_of(op);
    }
  }
};

TEST_P(LongSort, IsExactInF32) { expect_right<float>(); }
TEST_P(LongSort, IsExactInF64) { expect_right<double>(); }
TEST_P(LongSort, IsExactInI32) { expect_right<std::int32_t>(); }

TRIPTYCH_ON_EVERY_DEVICE(LongSort);

TEST(SortCheck, RefusesEachKindOfWrongOutput) {
  for (const std::size_t n : {1000, 50000}) {  // the check of large arrays works differently
    const std::vector<float> input = hard_inputs<float>(n).at("special values");
    const auto accepts = [&](const std::function<void(std::vector<float>&)>& spoil) {
      std::vector<float> output = reference::sort<float>(input);
      spoil(output);
      const std::array<HostInput, 1> inputs{input};
      return bench::workload_of(Op::sort).verify({inputs, output, {}}).ok();
    };
    EXPECT_TRUE(accepts([](auto&) {}));
    EXPECT_FALSE(accepts([](auto& out) { std::swap(out[0], out[out.size() / 4]); })) << "order";
    EXPECT_FALSE(accepts([](auto& out) { *std::ranges::find(out, 1.0F) = 0.5F; })) << "contents";
    EXPECT_FALSE(accepts([](auto& out) { std::swap(out.back(), out[out.size() - 2]); })) << "NaNs";
    EXPECT_FALSE(accepts([](auto& out) {
      const auto pair = std::ranges::adjacent_find(
          out, [](float x, float y) { return x == y && std::signbit(x) != std::signbit(y); });
      std::swap(pair[0], pair[1]);
    })) << "zeros";
  }
}

TEST(ArgsortCheck, RefusesEachKindOfWrongOutput) {
  const std::vector<float> keys = hard_inputs<float>(70000).at("special values");
  const std::vector<std::int32_t> right = reference::argsort<float>(keys);
  EXPECT_TRUE(judged(Op::argsort, {keys}, right).ok());
  // Among the NaNs, among the zeros, and where two ranges of the check meet.
  for (const std::size_t place : {69999, 29000, 65536}) {
    std::vector<std::int32_t> order = right;
    std::swap(order[place - 1], order[place]);
    EXPECT_FALSE(judged(Op::argsort, {keys}, order).ok()) << "swapped at " << place;
    order = right;
    for (const std::int32_t wrong : {right[place - 1], -1, 70000}) {
      order[place] = wrong;
      EXPECT_FALSE(judged(Op::argsort, {keys}, order).ok()) << wrong << " at " << place;
    }
  }
}

TEST(Argsort, RefusesMoreKeysThanItsPositionsCanNumber) {
  const auto layout_for = [](std::size_t keys) {
    return output_layout(Op::argsort, std::array{Layout{DType::f32, keys}});
  };
  constexpr std::size_t most = std::size_t{1} << 31;
  EXPECT_EQ(layout_for(most), (Layout{DType::i32, most}));
  expect_error(ErrorCode::invalid_argument, "2^31 at most", [&] { layout_for(most + 1); });
}

}  // namespace
}  // namespace triptych::testing
