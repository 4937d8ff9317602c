// Words of global memory through which work-groups that run at the same time speak to each other.
//
// OpenCL 1.2 promises only that atomics are seen by other groups. On NVIDIA a volatile access is
// seen too, and is cheaper. The host defines NVIDIA.

INLINE uint read_word(volatile global uint* word) { return NVIDIA ? *word : atomic_or(word, 0); }

INLINE void publish_word(volatile global uint* word, uint value) {
  if (NVIDIA) {
    *word = value;
  } else {
    atomic_xchg(word, value);
  }
}

/// How often a work-item reads a word before it does the late group's work itself. On NVIDIA that
/// is far longer than a running group takes. Elsewhere the group may well not have started.
#define PATIENCE (NVIDIA ? 4096 : 64)
