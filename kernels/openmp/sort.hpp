// sort: a stable merge sort. docs/sort.md explains the steps.
//
// A run is a stretch that is already sorted. Of equal elements, a merge takes the one from the
// earlier run first: that makes the sort stable. `spare` is working memory, as long as the input.
#pragma once

#include "kernels/openmp/isa.hpp"
#include "kernels/openmp/sort_order.hpp"

namespace triptych::openmp {

/// Merges the runs [0, middle) and [middle, n) of `in`.
template <class T>
void merge_halves(const T* in, T* out, size_t middle, size_t n) {
  for (size_t a = 0, b = middle, i = 0; i < n; ++i) {
    const bool take_b = b < n && (a == middle || before(in[b], in[a]));
    out[i] = take_b ? in[b++] : in[a++];
  }
}

// Sort each half, then merge them. `out` and `spare` change roles at each level.
template <class T>
void sort_serial(const T* in, T* out, T* spare, size_t n) {
  if (n == 1) {
    out[0] = in[0];
    return;
  }
  const size_t half = n / 2;
  sort_serial(in, spare, out, half);
  sort_serial(in + half, spare + half, out + half, n - half);
  merge_halves(spare, out, half, n);
}

template <class T>
void sort_in_tasks(const T* in, T* out, T* spare, size_t n) {
  if (n < 4096) return sort_serial(in, out, spare, n);  // too little work to be worth a task
  const size_t half = n / 2;
#pragma omp task
  sort_in_tasks(in, spare, out, half);
#pragma omp task
  sort_in_tasks(in + half, spare + half, out + half, n - half);
#pragma omp taskwait
  merge_halves(spare, out, half, n);
}

// The halves are independent, so each becomes a task. But one core does the whole last merge.
template <class T>
void sort_textbook(const T* in, T* out, T* spare, size_t n) {
#pragma omp parallel
#pragma omp single
  sort_in_tasks(in, out, spare, n);
}

}  // namespace triptych::openmp
