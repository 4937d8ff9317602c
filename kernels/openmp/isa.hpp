// Vector code chosen at run time, so that one binary is fast on new CPUs and starts on old ones.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace triptych::openmp {

using std::size_t;

constexpr size_t cache_line = 64;

enum class Isa { portable, avx2, avx512 };

inline std::string_view name_of(Isa isa) {
  constexpr std::array<std::string_view, 3> names{"portable", "avx2", "avx512"};
  return names.at(static_cast<size_t>(isa));
}

struct Cpu {
  Isa isa;
  size_t cache_bytes;  ///< the last level
};

// Each set of instructions is a type with three members:
//   run(body)             compiles `body`, and all that it calls, for that set
//   stream_line(to, from) writes an aligned cache line without reading it first
//   end_streaming()       makes such writes visible to other threads

#ifdef __x86_64__

struct Portable {
  static constexpr size_t vector_bytes = 16;
  template <class Body>
  [[gnu::flatten]] static void run(const Body& body) {
    body(Portable{});
  }
  static void stream_line(void* to, const void* from) {
    for (int i = 0; i < 4; ++i) {
      _mm_stream_si128(static_cast<__m128i*>(to) + i,
                       _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
    }
  }
  static void end_streaming() { _mm_sfence(); }
};

struct Avx2 : Portable {
  static constexpr size_t vector_bytes = 32;
  template <class Body>
  [[gnu::target("avx2,fma"), gnu::flatten]] static void run(const Body& body) {
    body(Avx2{});
  }
  [[gnu::target("avx2,fma")]] static void stream_line(void* to, const void* from) {
    for (int i = 0; i < 2; ++i) {
      _mm256_stream_si256(static_cast<__m256i*>(to) + i,
                          _mm256_loadu_si256(static_cast<const __m256i*>(from) + i));
    }
  }
};

struct Avx512 : Portable {
  static constexpr size_t vector_bytes = 64;
  template <class Body>
  [[gnu::target("avx512f,fma"), gnu::flatten]] static void run(const Body& body) {
    body(Avx512{});
  }
  [[gnu::target("avx512f,fma")]] static void stream_line(void* to, const void* from) {
    _mm512_stream_si512(static_cast<__m512i*>(to), _mm512_loadu_si512(from));
  }
};

inline Isa widest_isa() {
  if (__builtin_cpu_supports("avx512f")) return Isa::avx512;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? Isa::avx2
                                                                         : Isa::portable;
}

#else

struct Portable {
  static constexpr size_t vector_bytes = 16;
  template <class Body>
  static void run(const Body& body) {
    body(Portable{});
  }
  static void stream_line(void* to, const void* from) { std::memcpy(to, from, cache_line); }
  static void end_streaming() {}
};
using Avx2 = Portable;
using Avx512 = Portable;

inline Isa widest_isa() { return Isa::portable; }

#endif

/// Calls `body(set)` with the type that stands for `isa`.
template <class Body>
void for_isa(Isa isa, const Body& body) {
  if (isa == Isa::avx512) return body(Avx512{});
  if (isa == Isa::avx2) return body(Avx2{});
  body(Portable{});
}

/// Calls `body(set)`, compiled for `isa`. Call it inside a parallel region, not around one: the
/// compiler moves a region into a function of its own, which would get the default instructions.
template <class Body>
void with_isa(Isa isa, const Body& body) {
  for_isa(isa, [&]<class Set>(Set) { Set::run(body); });
}

/// Starts to load the cache line at `address` into the core's second level. Always inlined,
/// because g++ drops a call to a function that only prefetches.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address, 0, 2);
}

/// For a loop that has reached `array[i]`: the hardware's own prefetcher stops at the end of every
/// 4 KiB page.
template <class T>
[[gnu::always_inline]] inline void prefetch_ahead(const T* array, size_t i, size_t end) {
  constexpr size_t ahead = 2048 / sizeof(T);
  prefetch(array + std::min(i + ahead, end - 1));
}

inline bool starts_a_line(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % cache_line == 0;
}

/// Writes `count` elements, the whole cache lines among them with streaming stores.
template <class Set, class T>
void stream_elements(const T* from, T* to, size_t count) {
  constexpr size_t per_line = cache_line / sizeof(T);
  size_t done = std::min(count, -reinterpret_cast<std::uintptr_t>(to) % cache_line / sizeof(T));
  std::copy_n(from, done, to);
  for (; done + per_line <= count; done += per_line) Set::stream_line(to + done, from + done);
  std::copy(from + done, from + count, to + done);
}

}  // namespace triptych::openmp
