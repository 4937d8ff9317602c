// argsort: the positions of the keys, in the order of a stable sort.
//
// The tuned variant is the radix sort of radix_sort.cl, which carries each key's position along.
// The host defines T and KEEPS_SUBNORMALS.
#include "common.cl"
#include "sort_order.cl"

// The merge pass of `sort_textbook`, on positions. The keys stay where they are, so each step of
// the search jumps to a far place in memory. The first pass has no `in`: each position is its own.
kernel void argsort_textbook(global const T* keys, ulong keys_offset, global const int* in,
                             ulong in_offset, global int* out, ulong out_offset, ulong n,
                             ulong run) {
  keys += keys_offset, in += in_offset, out += out_offset;
  const ulong i = get_global_id(0);
  if (i >= n) return;
  const int position = run == 1 ? i : in[i];
  const T key = keys[position];
  const ulong own = i & ~(run - 1);
  const ulong other = own ^ run;
  ulong low = other, high = min(other + run, n);
  while (low < high) {
    const ulong middle = (low + high) / 2;
    const T rival = keys[run == 1 ? middle : in[middle]];
    const bool goes_first = other < own ? !before(key, rival) : before(rival, key);
    if (goes_first) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const ulong ahead_in_own = i - own, ahead_in_other = low - other;
  out[min(own, other) + ahead_in_own + ahead_in_other] = position;
}
