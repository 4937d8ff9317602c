// Several queues on one device, and the pool of memory that they share.
#include <map>
#include <random>
#include <thread>

#include "tests/support/devices.hpp"
#include "tests/support/portable_kernels.hpp"

namespace triptych::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using Words = std::vector<std::uint32_t>;

/// It takes long before it writes, so that whatever fails to wait for it is overtaken.
constexpr const char* source = R"(
KERNEL void slowly_add(GLOBAL unsigned int* data, unsigned int amount, int n, int delay) {
  FOR_EACH(i, n) {
    unsigned int state = i + 1;
    for (int step = 0; step < delay; ++step) state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    if (state != 0) data[i] += amount;
  }
})";
constexpr int count = 64;
constexpr int long_delay = 100'000;

class Queues : public DeviceTest {
 protected:
  static void slowly_add(Compute& queue, const View<std::uint32_t>& data, unsigned amount,
                         int delay = long_delay) {
    static std::map<std::string, Kernel> kernels;
    if (!kernels.contains(GetParam())) {
      kernels[GetParam()] = compute().compile(source, portable(compute())).kernel("slowly_add");
    }
    queue.launch(kernels.at(GetParam()), over(count), data, amount, count, delay);
  }
};

TEST_P(Queues, OneWaitsForAnother) {
  const auto second = compute().new_queue();
  const auto data = compute().allocate<std::uint32_t>(count);
  const auto in = compute().allocate_pinned<std::uint32_t>(count),
             out = second->allocate_pinned<std::uint32_t>(count);
  std::ranges::fill(in, 5);
  compute().write_async(in, data);
  slowly_add(compute(), data, 2);
  second->wait_for(compute());
  second->read_async(data, out);
  second->synchronize();
  EXPECT_THAT(Words(out.begin(), out.end()), Each(7));
  EXPECT_GT(second->time([&] { slowly_add(*second, data, 1); }), 0);
  expect_error(ErrorCode::invalid_argument, "new_queue",
               [&] { second->wait_for(*open(GetParam())); });
}

TEST_P(Queues, OutliveTheFirst) {
  auto first = open(GetParam());
  const auto data = first->upload(std::vector{1.0F, 2.0F});
  const auto second = first->new_queue();
  first.reset();
  EXPECT_EQ(second->sum(data), 3.0F);
}

TEST_P(Queues, ShareAKernelAcrossThreads) {
  slowly_add(compute(), compute().upload(Words(count)), 0, 1);
  const auto work = [](Compute& queue, unsigned amount) {
    const auto data = queue.upload(Words(count));
    for (int i = 0; i < 200; ++i) slowly_add(queue, data, amount, 1);
    EXPECT_THAT(queue.download(data), Each(200 * amount));
  };
  const auto second = compute().new_queue();
  const std::jthread other(work, std::ref(*second), 3);
  work(compute(), 1);
}

TEST_P(Queues, ReleasedMemoryIsReusedButNeverUnderWorkThatIsQueued) {
  compute().release_unused_memory();
  const auto second = compute().new_queue();
  auto temporary = compute().upload(Words(count));
  void* const handle = compute().native_handle(temporary);
  slowly_add(compute(), temporary, 1000);
  temporary = {};

  const auto next = compute().allocate<std::uint32_t>(count);
  if (!compute().device().on_host) {
    EXPECT_EQ(compute().native_handle(next), handle);
  }
  second->write(Words(count, 7), next);
  compute().synchronize();
  EXPECT_THAT(second->download(next), Each(7));
}

TEST_P(Queues, KeepTemporariesApartInAnyOrder) {
  const std::array queues{compute().new_queue(), compute().new_queue(), compute().new_queue()};
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  const auto any_queue = [&]() -> Compute& { return *queues.at(random() % queues.size()); };
  std::vector<Buffer<std::uint32_t>> kept;
  for (int round = 0; round < 60; ++round) {
    auto buffer = any_queue().allocate<std::uint32_t>(count);
    Compute& user = any_queue();
    user.zero(buffer);
    const bool keep = random() % 3 == 0;
    slowly_add(user, buffer, keep ? 1 : 1000, keep ? 1 : long_delay / 20);
    if (keep) kept.push_back(std::move(buffer));
  }
  for (const auto& queue : queues) queue->synchronize();
  for (const auto& buffer : kept) ASSERT_THAT(compute().download(buffer), Each(1));
}

TEST_P(Queues, ThePoolGivesWayToTheLimit) {
  constexpr std::size_t limit = 1 << 20;
  const auto small = open(GetParam(), {.memory_limit = limit});
  for (std::size_t bytes = limit; bytes > limit - 64; --bytes)
    small->zero(small->allocate<std::uint8_t>(bytes));
  const auto all = small->allocate<std::uint8_t>(limit);
  expect_error(ErrorCode::out_of_memory, "1 B too little",
               [&] { small->new_queue()->allocate<std::uint8_t>(1); });
}

TEST_P(Queues, ARefusalShowsSizesThatDiffer) {
  constexpr std::size_t limit = 1 << 20;
  const auto small = open(GetParam(), {.memory_limit = limit});
  expect_error(ErrorCode::out_of_memory, "1048577 B, and there is room for 1048576 B",
               [&] { small->allocate<std::uint8_t>(limit + 1); });
  const std::array<Layout, 1> keys{{{DType::f32, limit / 8 + 1}}};
  expect_error(ErrorCode::out_of_memory, "needs 1048584 B",
               [&] { small->check_host_call(Op::sort, keys, {}); });
}

TEST_P(Queues, ClearAndCopyAnyBytes) {
  const auto bytes = compute().upload(std::vector<std::uint8_t>{1, 2, 3, 4, 5, 6, 7, 8});
  compute().zero(bytes.view(1, 2));
  compute().copy(bytes.view(0, 3), bytes.view(4, 3));
  EXPECT_THAT(compute().download(bytes), ElementsAre(1, 0, 0, 4, 1, 0, 0, 8));
  expect_error(ErrorCode::invalid_argument, "overlaps",
               [&] { compute().copy(bytes.view(0, 3), bytes.view(2, 3)); });
  expect_error(ErrorCode::invalid_argument, "make them agree",
               [&] { compute().copy(bytes.view(0, 3), bytes.view(4, 4)); });
}

// Only the pages that are touched take up a host's memory.
TEST_P(Queues, ClearBytesBeyondTwoGibibytes) {
  constexpr std::size_t far = std::size_t{1} << 31;
  if (compute().device().max_buffer_bytes < far + 12) GTEST_SKIP() << "needs a buffer of 2 GiB";
  const auto buffer = compute().allocate<std::uint8_t>(far + 12);
  const auto bytes = buffer.view(far, 12);
  compute().copy(compute().upload(std::vector<std::uint8_t>(12, 7)), bytes);
  compute().zero(bytes.view(1, 2));
  compute().zero(bytes.view(4, 4));
  EXPECT_THAT(compute().download(bytes), ElementsAre(7, 0, 0, 7, 0, 0, 0, 0, 7, 7, 7, 7));
}

TRIPTYCH_ON_EVERY_DEVICE(Queues);

}  // namespace
}  // namespace triptych::testing
