#pragma once

#include <cstddef>
#include <string>

#include "simulator/checkers/faults.hpp"
#include "simulator/checkers/written_bytes.hpp"

namespace triptych::simulator {

/// An array in the host's memory, alone in a wide stretch of addresses. So even an index that is
/// far out of bounds reaches nothing else, and tells which array was meant.
class CheckedBuffer {
 public:
  explicit CheckedBuffer(std::size_t bytes);
  CheckedBuffer(const CheckedBuffer&) = delete;
  CheckedBuffer& operator=(const CheckedBuffer&) = delete;
  ~CheckedBuffer();

  std::byte* data() const { return mapping_ + margin_; }
  std::size_t size() const { return written.size(); }
  ArrayShape shape() const {
    return {name.empty() ? parameter : name, element_bytes, {size() / element_bytes}};
  }
  std::size_t margin() const { return margin_; }

  std::string name;
  std::string parameter;  ///< what the present launch calls it, for want of a name
  std::size_t element_bytes = 1;
  bool is_read_only = false;
  WrittenBytes written;

 private:
  std::size_t mapped_bytes() const { return size() + 2 * margin_; }

  std::size_t margin_;
  std::byte* mapping_;
};

}  // namespace triptych::simulator
