// What the CPU-shaped kernels share. docs/portability.md explains their shape.
//
// A work-group is one work-item, which the driver gives to a core. It takes a long stretch of the
// work, and does it in explicit vectors. The host defines T, and LANES as 2, 4, 8 or 16.
#include "common.cl"

typedef JOIN(T, LANES) Vector;

typedef union {
  Vector all;
  T at[LANES];
} Lanes;

/// A view can start anywhere. `vloadn` would do, but some compilers leave it as scalar loads.
typedef struct __attribute__((packed, aligned(sizeof(T)))) {
  Vector all;
} UnalignedVector;

INLINE Vector load_vector(global const T* first) {
  return ((global const UnalignedVector*)first)->all;
}
INLINE void store_vector(global T* first, Vector vector) {
  ((global UnalignedVector*)first)->all = vector;
}

/// As `load_vector`, but lanes from `end` on are not read, and hold zero.
INLINE Vector load_before(global const T* end, global const T* first) {
  if (first + LANES <= end) return load_vector(first);
  Lanes lanes = {0};
#pragma unroll 1
  for (int lane = 0; first + lane < end; ++lane) lanes.at[lane] = first[lane];
  return lanes.all;
}

INLINE Vector lane_numbers(void) {
  Lanes numbers;
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) numbers.at[lane] = lane;
  return numbers.all;
}

#if FLOATING
INLINE Vector square_root(Vector square) {
  const Vector root = sqrt(square);
  if (!ROUGH_SQRT) return root;
  // One Newton step, as in distance.cl.
  return root > 0 && isfinite(root) ? root + fma(-root, root, square) / (2 * root) : root;
}
#endif

// The sum of a vector's lanes, in pairs.
#define SUM_OF_2(v) ((v).lo + (v).hi)
#define SUM_OF_4(v) SUM_OF_2(SUM_OF_2(v))
#define SUM_OF_8(v) SUM_OF_2(SUM_OF_4(v))
#define SUM_OF_16(v) SUM_OF_2(SUM_OF_8(v))
#define SUM_OF_LANES JOIN(SUM_OF_, LANES)

// Hints that OpenCL C cannot spell. They change no result, and other compilers go without.
#if defined(__clang__) && defined(__x86_64__) && defined(__SSE2__)
// Without it, Clang may split each 512-bit vector in two.
#define WHOLE_VECTORS __attribute__((min_vector_width(8 * sizeof(Vector))))
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#define STREAM_VECTOR(aligned, vector) \
  __builtin_nontemporal_store(vector, (global Vector*)(aligned))
#define END_STREAMING() __builtin_ia32_sfence()
#else
#define WHOLE_VECTORS
#define PREFETCH(address)
#define STREAM_VECTOR(aligned, vector) store_vector(aligned, vector)
#define END_STREAMING()
#endif

#define CPU_KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) WHOLE_VECTORS

#define CACHE_LINE (64 / sizeof(T))  // in elements

// The hardware's prefetcher stops at the end of every 4 KiB page.
#define PREFETCH_DISTANCE (1024 / sizeof(T))

INLINE ulong ceil_div(ulong count, ulong step) { return (count + step - 1) / step; }

typedef struct {
  ulong first, end;
} Range;

/// This work-group's even share of `count` things.
INLINE Range own_share(ulong count) {
  const ulong group = get_group_id(0), groups = get_num_groups(0);
  return (Range){count * group / groups, count * (group + 1) / groups};
}

/// The whole cache lines among `count` elements.
INLINE Range whole_lines(global const T* elements, ulong count) {
  const ulong first = min(count, (ulong)(-(size_t)elements / sizeof(T) % CACHE_LINE));
  return (Range){first, count - (count - first) % CACHE_LINE};
}

/// An ordinary store first reads the cache line that it will overwrite. A streaming store does
/// not, which pays when the output would not stay in the cache anyway.
INLINE void store_aligned(global T* first, Vector vector, bool streaming) {
  if (streaming) {
    STREAM_VECTOR(first, vector);
  } else {
    store_vector(first, vector);
  }
}

/// Copies a finished row from working memory to the output.
INLINE void write_row(global const T* from, global T* to, ulong count, bool streaming) {
  const Range lines = whole_lines(to, count);
#pragma unroll 1
  for (ulong i = 0; i < lines.first; ++i) to[i] = from[i];
  for (ulong i = lines.first; i < lines.end; i += LANES)
    store_aligned(to + i, load_vector(from + i), streaming);
#pragma unroll 1
  for (ulong i = lines.end; i < count; ++i) to[i] = from[i];
}
