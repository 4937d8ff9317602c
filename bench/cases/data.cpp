#include "bench/cases/data.hpp"

#include <array>
#include <atomic>
#include <cstring>

#include "bench/cases/array.hpp"
#include "bench/cases/parallel.hpp"
#include "common/reject.hpp"

namespace triptych::bench {
namespace {

constexpr std::size_t grain = std::size_t{1} << 21;
constexpr std::array<std::string_view, 5> data_names{"random", "sorted", "reversed", "equal",
                                                     "few"};

template <class T>
T from_bits(std::uint64_t bits, double shift) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else {
    const double value =
        static_cast<double>(static_cast<std::int64_t>(bits) >> 11) * 0x1p-52 + shift;
    return T(static_cast<std::conditional_t<Half<T>, float, T>>(value));
  }
}

/// Element `index` of `count`, in [-1, 1).
double pattern_at(Data data, std::size_t index, std::size_t count) {
  if (data == Data::equal) return 0.3;
  if (data == Data::few) return static_cast<double>(random_bits(1, index) % 16) * 0.11 - 0.9;
  const std::size_t rank = data == Data::sorted ? index : count - 1 - index;
  return 2 * static_cast<double>(rank) / static_cast<double>(count) - 1;
}

}  // namespace

void fill_seeded(HostOutput array, std::uint64_t seed, double shift) {
  with_type(array.dtype(), [&]<class T>(T) {
    const std::span<T> values = elements<T>(array);
    parallel_ranges(values.size(), grain, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i)
        values[i] = from_bits<T>(random_bits(seed, i), shift);
    });
  });
}

std::string_view name_of(Data data) { return data_names.at(static_cast<std::size_t>(data)); }

Data parse_data(std::string_view name) {
  for (std::size_t i = 0; i < data_names.size(); ++i) {
    if (data_names[i] == name) return static_cast<Data>(i);
  }
  reject("unknown data '{}'; choose from random, sorted, reversed, equal, few", name);
}

void fill_pattern(HostOutput array, Data data) {
  with_number(array.dtype(), [&]<class T>(T) {
    const std::span<T> values = elements<T>(array);
    constexpr double scale = std::is_integral_v<T> ? 0x1p31 : 1;
    parallel_ranges(values.size(), grain, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i)
        values[i] = static_cast<T>(scale * pattern_at(data, i, values.size()));
    });
  });
}

void poison(HostOutput array) {
  parallel_ranges(array.size_bytes(), grain, [&](std::size_t first, std::size_t end) {
    std::memset(static_cast<char*>(array.data()) + first, poison_byte, end - first);
  });
}

std::uint64_t digest(HostInput array, std::size_t start) {
  const auto* bytes = static_cast<const char*>(array.data());
  const auto hash_at = [&](std::size_t place, std::size_t count) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + place, count);
    return random_bits(0, word ^ random_bits(1, start + place));
  };
  std::atomic<std::uint64_t> total = 0;
  parallel_ranges(array.size_bytes(), grain, [&](std::size_t first, std::size_t end) {
    std::uint64_t sum = 0;
    for (; first + 8 <= end; first += 8) sum += hash_at(first, 8);
    total += sum + (first < end ? hash_at(first, end - first) : 0);
  });
  return total;
}

void copy_elements(HostInput source, HostOutput destination) {
  parallel_ranges(source.size_bytes(), grain, [&](std::size_t first, std::size_t end) {
    std::memcpy(static_cast<char*>(destination.data()) + first,
                static_cast<const char*>(source.data()) + first, end - first);
  });
}

}  // namespace triptych::bench
