// Clears `count` elements of type T, where `clEnqueueFillBuffer` cannot be trusted to.
kernel void zero(global T* buffer, ulong first, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) buffer[first + i] = 0;
}
