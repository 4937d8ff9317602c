// Filling, copying and hashing whole arrays, on all cores.
#pragma once

#include <cstdint>
#include <string_view>

#include "triptych/host_array.hpp"

namespace triptych::bench {

/// The `index`th number of the random sequence `seed`. The same on every machine.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  // The SplitMix64 generator (Steele, Lea and Flood), which can jump to any index.
  std::uint64_t bits = (index + 1 + (seed << 40)) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Floats uniform in [-1, 1) plus `shift`; integers over their whole range, so that they wrap.
void fill_seeded(HostOutput array, std::uint64_t seed, double shift = 0);

/// What a benchmark's inputs are like. `few` is 16 values in random order.
enum class Data { random, sorted, reversed, equal, few };

std::string_view name_of(Data data);
/// Throws `Error`, listing the valid names.
Data parse_data(std::string_view name);

/// Data other than random, of f32, f64 or i32, over the same range as `fill_seeded` gives.
void fill_pattern(HostOutput array, Data data);

/// Every byte of a poisoned array: NaN in each float type, so an unwritten element cannot pass.
constexpr unsigned char poison_byte = 0xff;
void poison(HostOutput array);

/// A 64-bit hash of every byte and its place. It is the sum of the digests of an array's pieces,
/// if each is told the multiple of 8 bytes at which it starts.
std::uint64_t digest(HostInput array, std::size_t start = 0);

/// Copies between arrays of one size, on all cores.
void copy_elements(HostInput source, HostOutput destination);

}  // namespace triptych::bench
