// argsort: the positions of the keys, in the order of a stable sort.
//
// Sorting bare positions would look each key up at every comparison, all over memory. So each key
// travels with its position, through the merge sorts of sort.hpp.
#pragma once

#include <cstdint>

#include "kernels/openmp/sort.hpp"

namespace triptych::openmp {

template <class T>
struct Keyed {
  T key;
  std::int32_t position;
};

template <class T>
bool before(Keyed<T> x, Keyed<T> y) {
  return before(x.key, y.key);
}

// `pairs` has room for 2 * n. Those sorts read each element before they write its place, so their
// input may be their output.

template <class T>
void argsort_serial(const T* keys, std::int32_t* order, Keyed<T>* pairs, size_t n) {
  for (size_t i = 0; i < n; ++i) pairs[i] = {keys[i], static_cast<std::int32_t>(i)};
  sort_serial(pairs, pairs, pairs + n, n);
  for (size_t i = 0; i < n; ++i) order[i] = pairs[i].position;
}

template <class T>
void argsort_textbook(const T* keys, std::int32_t* order, Keyed<T>* pairs, size_t n) {
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) pairs[i] = {keys[i], static_cast<std::int32_t>(i)};
  sort_textbook(pairs, pairs, pairs + n, n);
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) order[i] = pairs[i].position;
}

}  // namespace triptych::openmp
