// pairwise, shaped for a CPU: a tile of sums of squares stays in vector registers, as in matmul.
//
// Usually a vector holds one coordinate of many points, so a core first packs a block of points
// into that order. If the points are very long, or too few to repay the packing, a vector holds
// many coordinates of one point instead. The host defines T, LANES, FLOATING and ROUGH_SQRT.
#include "common_cpu.cl"

#define TILE_ROWS 4
#define TILE_COLUMNS 2  // vectors if the points are packed, and otherwise points
#define PANEL (TILE_COLUMNS * LANES)
#define FOR_EACH_ROW _Pragma("unroll") for (int y = 0; y < TILE_ROWS; ++y)
#define FOR_EACH_COLUMN _Pragma("unroll") for (int x = 0; x < TILE_COLUMNS; ++x)
#define FOR_EACH_IN_TILE FOR_EACH_ROW FOR_EACH_COLUMN

/// The distances from up to TILE_ROWS points to a block of `width` points.
typedef struct {
  global const T* rows[TILE_ROWS];  // beyond `height`, the last one again
  global const T* columns;
  ulong height, width, d;
} Strip;

/// A panel holds the first coordinate of PANEL points, then their second, and so on.
INLINE void pack_points(Strip strip, global T* panels) {
  for (ulong left = 0; left < strip.width; left += PANEL) {
    const ulong last = min((ulong)PANEL, strip.width - left) - 1;
    global const T* points = strip.columns + left * strip.d;
#pragma unroll 1
    for (ulong k = 0; k < strip.d; ++k, panels += PANEL) {
#pragma unroll 4
      for (ulong x = 0; x < PANEL; ++x) panels[x] = points[min(x, last) * strip.d + k];
    }
  }
}

INLINE void square_across_points(Strip strip, global const T* panels, global T* squares,
                                 ulong pitch) {
  for (ulong left = 0; left < strip.width; left += PANEL) {
    Vector sums[TILE_ROWS][TILE_COLUMNS] = {0};
#pragma unroll 1
    for (ulong k = 0; k < strip.d; ++k, panels += PANEL) {
      PREFETCH(strip.rows[0] + TILE_ROWS * (strip.d + k));  // the next strip's rows
      FOR_EACH_IN_TILE {
        const Vector difference = load_vector(panels + x * LANES) - strip.rows[y][k];
        sums[y][x] += difference * difference;
      }
    }
    FOR_EACH_IN_TILE store_vector(squares + y * pitch + left + x * LANES, sums[y][x]);
  }
}

/// For points of at least LANES coordinates.
INLINE void square_along_points(Strip strip, global T* squares, ulong pitch) {
  const ulong d = strip.d, run = 256 * LANES;  // short runs keep the rounding error small
  for (ulong left = 0; left < strip.width; left += TILE_COLUMNS) {
    global const T* columns[TILE_COLUMNS];
    FOR_EACH_COLUMN columns[x] = strip.columns + min(left + x, strip.width - 1) * d;
    Vector totals[TILE_ROWS][TILE_COLUMNS];
    // The odd coordinates at the start come first, in a vector whose other lanes are left out.
    FOR_EACH_IN_TILE {
      const Vector difference = load_vector(columns[x]) - load_vector(strip.rows[y]);
      totals[y][x] = lane_numbers() < (T)(d % LANES) ? difference * difference : (Vector)0;
    }
    for (ulong first = d % LANES; first < d; first += run) {
      Vector sums[TILE_ROWS][TILE_COLUMNS] = {0};
#pragma unroll 1
      for (ulong k = first; k < min(first + run, d); k += LANES) {
        FOR_EACH_ROW PREFETCH(strip.rows[y] + TILE_ROWS * d + k);
        FOR_EACH_IN_TILE {
          const Vector difference = load_vector(columns[x] + k) - load_vector(strip.rows[y] + k);
          sums[y][x] += difference * difference;
        }
      }
      FOR_EACH_IN_TILE totals[y][x] += sums[y][x];
    }
    FOR_EACH_IN_TILE squares[y * pitch + left + x] = SUM_OF_LANES(totals[y][x]);
  }
}

INLINE void write_roots_one_by_one(global const T* squares, global T* out, ulong step, ulong first,
                                   ulong end) {
#pragma unroll 1
  for (; first < end; first += LANES) {
    const Lanes roots = {square_root(load_vector(squares + first))};
#pragma unroll 1
    for (ulong lane = 0; lane < min((ulong)LANES, end - first); ++lane)
      out[(first + lane) * step] = roots.at[lane];
  }
}

/// The roots go `step` apart. A vector may be read beyond the last of the squares.
INLINE void write_roots(global const T* squares, global T* out, ulong step, ulong count,
                        bool streaming) {
  Range whole = {0, 0};
  if (step == 1) whole = streaming ? whole_lines(out, count) : (Range){0, count - count % LANES};
  write_roots_one_by_one(squares, out, step, 0, whole.first);
#pragma unroll 1
  for (ulong i = whole.first; i < whole.end; i += LANES)
    store_aligned(out + i, square_root(load_vector(squares + i)), streaming);
  write_roots_one_by_one(squares, out, step, whole.end, count);
}

typedef struct {
  ulong m, n, d;
  ulong a_step, b_step;  // in the output, from one point's distances to the next one's
  ulong block;           // how many of b's points are taken at a time
  ulong pitch;           // of a strip's squares
  ulong workspace_size;  // of one work-group: the squares, and then the panels
} Plan;

CPU_KERNEL void pairwise_cpu(global const T* a, ulong a_offset, global const T* b, ulong b_offset,
                             global T* out, ulong out_offset, global T* workspace,
                             ulong workspace_offset, Plan plan, int packs, int streaming) {
  global T* squares = workspace + workspace_offset + get_group_id(0) * plan.workspace_size;
  global T* panels = squares + TILE_ROWS * plan.pitch;
  const ulong strips_down = ceil_div(plan.m, TILE_ROWS);
  const Range own = own_share(strips_down * ceil_div(plan.n, plan.block));
  ulong top = own.first % strips_down * TILE_ROWS, left = own.first / strips_down * plan.block;
  for (ulong task = own.first; task < own.end; ++task, top += TILE_ROWS) {
    if (top >= plan.m) top = 0, left += plan.block;
    Strip strip = {.columns = b + b_offset + left * plan.d,
                   .height = min((ulong)TILE_ROWS, plan.m - top),
                   .width = min(plan.block, plan.n - left),
                   .d = plan.d};
    FOR_EACH_ROW strip.rows[y] = a + a_offset + min(top + y, plan.m - 1) * plan.d;

    if (packs) {
      if (top == 0 || task == own.first) pack_points(strip, panels);
      square_across_points(strip, panels, squares, plan.pitch);
    } else {
      square_along_points(strip, squares, plan.pitch);
    }
#pragma unroll 1
    for (ulong y = 0; y < strip.height; ++y) {
      global T* row = out + out_offset + (top + y) * plan.a_step + left * plan.b_step;
      write_roots(squares + y * plan.pitch, row, plan.b_step, strip.width, streaming);
    }
  }
  END_STREAMING();
}
