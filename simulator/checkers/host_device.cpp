#include "simulator/checkers/host_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/core/allocation.hpp"

namespace triptych::simulator {
namespace {

class HostDevice final : public CheckedDevice {
 public:
  HostDevice(std::shared_ptr<const detail::Compiler> compiler, std::chrono::milliseconds time_limit)
      : compiler_(std::move(compiler)), time_limit_(time_limit) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
    const auto buffer = std::make_shared<CheckedBuffer>(bytes);
    buffers_[buffer->data()] = buffer;
    return {buffer, buffer->data()};
  }

  void name(const void* array, const std::string& name, std::size_t /*element_bytes*/) override {
    if (CheckedBuffer* buffer = buffer_at(array)) buffer->name = name;
  }
  void mark_read_only(const void* array) override {
    if (CheckedBuffer* buffer = buffer_at(array)) buffer->is_read_only = true;
  }
  void mark_written(std::span<std::byte> bytes) override { mark(bytes, true); }
  void mark_unwritten(std::span<std::byte> bytes) override { mark(bytes, false); }

  std::shared_ptr<const detail::Compiler> compiler() override { return compiler_; }

  Report launch(detail::Function& kernel, const detail::Grid& grid,
                detail::BoundArguments& arguments) override {
    CheckedLaunch launch{grid, {}, {}, time_limit_};
    void* const* const values = arguments.with_addresses();
    for (const detail::BoundArguments::Value& value : arguments.values) {
      const std::size_t index = launch.arguments.size();
      CheckedBuffer* const buffer =
          value.view == nullptr ? nullptr : buffer_at(detail::handle_of(*value.view));
      launch.arguments.push_back({values[index], value.bytes, buffer});
      if (buffer == nullptr || std::ranges::count(launch.buffers, buffer) > 0) continue;
      launch.buffers.push_back(buffer);
      buffer->element_bytes = value.view->element_bytes();
      buffer->parameter = fmt::format("(argument {})", index + 1);
    }
    return static_cast<CheckedKernel&>(kernel).run(launch);
  }

 private:
  /// Null for other memory, such as a module's variable.
  CheckedBuffer* buffer_at(const void* address) const {
    const auto* const byte = static_cast<const std::byte*>(address);
    const auto after = buffers_.upper_bound(byte);
    if (after == buffers_.begin()) return nullptr;
    CheckedBuffer* const buffer = std::prev(after)->second.lock().get();
    return buffer != nullptr && byte < buffer->data() + buffer->size() ? buffer : nullptr;
  }

  void mark(std::span<std::byte> bytes, bool is_written) const {
    if (CheckedBuffer* buffer = buffer_at(bytes.data()))
      buffer->written.mark(bytes.data() - buffer->data(), bytes.size(), is_written);
  }

  std::shared_ptr<const detail::Compiler> compiler_;
  std::chrono::milliseconds time_limit_;
  std::map<const std::byte*, std::weak_ptr<CheckedBuffer>> buffers_;
};

}  // namespace

std::unique_ptr<CheckedDevice> host_device(std::shared_ptr<const detail::Compiler> compiler,
                                           std::chrono::milliseconds time_limit) {
  return std::make_unique<HostDevice>(std::move(compiler), time_limit);
}

}  // namespace triptych::simulator
