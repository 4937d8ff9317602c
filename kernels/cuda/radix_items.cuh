// What a radix sort moves: the keys alone for `sort`, and their positions too for `argsort`.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

constexpr int digit_bits = 8;
constexpr int radix = 1 << digit_bits;

/// Turns keys into unsigned codes of the same order, and back.
///
/// A float is a sign and a magnitude, so a negative one has all its bits flipped, and a positive
/// one only its sign. That leaves the negative NaNs lowest; a subtraction wraps them to the top:
///
///   -inf ... -0 +0 ... +inf  NaNs
template <class T>
struct Coding {
  using Code = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr bool is_float = std::is_floating_point_v<T>;
  static constexpr Code sign = Code{1} << (8 * sizeof(T) - 1);
  /// Their number. With all bits of the exponent set, any fraction but 0 makes a NaN.
  static constexpr Code negative_nans = (Code{1} << (std::numeric_limits<T>::digits - 1)) - 1;
  /// The code of +0. It is also the count of codes from -inf to -0, and from +0 to +inf.
  static constexpr Code zero = sign - negative_nans;
  static constexpr Code first_nan = 2 * zero;

  __device__ static Code encode(T key) {
    Code bits;
    memcpy(&bits, &key, sizeof key);
    if (!is_float) return bits ^ sign;
    return (bits >= sign ? ~bits : bits ^ sign) - negative_nans;
  }

  __device__ static T decode(Code code) {
    if (is_float) code += negative_nans;
    const Code bits = is_float && code < sign ? ~code : code ^ sign;
    T key;
    memcpy(&key, &bits, sizeof key);
    return key;
  }

  /// Some keys are equal though their bits differ: -0 and +0, and all NaNs. Each such group has one
  /// canonical code, and its other codes are aliases.
  __device__ static Code canonical(Code code) {
    if (!is_float) return code;
    return code == zero - 1 ? zero : code < first_nan ? code : first_nan;
  }
  __device__ static bool is_alias(Code code) {
    return is_float && (code == zero - 1 || code >= first_nan);
  }
};

template <class T>
struct KeyItem {
  using Key = T;
  using Result = T;
  typename Coding<T>::Code code;

  __device__ static KeyItem of(T key, unsigned /*position*/) { return {Coding<T>::encode(key)}; }
  __device__ Result result() const { return Coding<T>::decode(code); }
  __device__ bool is_alias() const { return Coding<T>::is_alias(code); }
  __device__ auto canonical_code() const { return Coding<T>::canonical(code); }
  __device__ bool may_follow_an_equal(KeyItem /*other*/) const { return true; }
};

template <class T>
struct alignas(2 * sizeof(T)) PositionItem {
  using Key = T;
  using Result = std::int32_t;
  typename Coding<T>::Code code, position;  // no padding, so that one instruction moves both

  __device__ static PositionItem of(T key, unsigned position) {
    return {Coding<T>::canonical(Coding<T>::encode(key)), position};
  }
  __device__ Result result() const { return static_cast<Result>(position); }
  __device__ bool is_alias() const { return false; }
  __device__ auto canonical_code() const { return code; }
  /// The test of stability: of two items with equal digits, the later in the input stands later.
  __device__ bool may_follow_an_equal(PositionItem other) const {
    return position >= other.position;
  }
};

template <class Code>
__device__ unsigned digit_of(Code code, int pass) {
  return static_cast<unsigned>(code >> pass * digit_bits) % radix;
}

/// Whether two neighbours stand as they must after this pass: in the order of the digits so far.
template <class Item>
__device__ bool are_in_order(Item first, Item second, int pass) {
  const int later_bits = 8 * sizeof first.code - (pass + 1) * digit_bits;
  const auto a = first.code << later_bits, b = second.code << later_bits;
  return second.may_follow_an_equal(first) ? a <= b : a < b;
}

/// The arrays of one pass. The first reads keys and the last writes results; items lie between.
template <class Item>
struct RadixPass {
  using Key = typename Item::Key;
  const void* in;
  void* out;
  unsigned n;
  int number;

  __device__ bool is_first() const { return number == 0; }
  __device__ bool is_last() const { return number == sizeof(Key) - 1; }

  __device__ Item load(size_t i, bool first) const {
    return first ? Item::of(static_cast<const Key*>(in)[i], i) : static_cast<const Item*>(in)[i];
  }
  __device__ void store(unsigned i, Item item, bool last) const {
    if (last) {
      static_cast<typename Item::Result*>(out)[i] = item.result();
    } else {
      static_cast<Item*>(out)[i] = item;
    }
  }
  __device__ unsigned canonical_digit(Item item) const {
    return digit_of(item.canonical_code(), number);
  }
};

}  // namespace triptych::cuda
