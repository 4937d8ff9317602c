#include "bench/measure/workbench.hpp"

#include <algorithm>
#include <chrono>

#include "bench/cases/data.hpp"
#include "bench/measure/cpu_threads.hpp"
#include "bench/measure/threads.hpp"

namespace triptych::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t staging_bytes = std::size_t{32} << 20;

HostOutput part_of(HostOutput array, std::size_t first, std::size_t count) {
  return {static_cast<char*>(array.data()) + first * size_of(array.dtype()), array.dtype(), count};
}

}  // namespace

// Untimed copies go through a pinned buffer, because plain ones would be most of a run's time.
template <class Body>
void Workbench::for_each_piece(const AnyView& array, Body body) {
  if (!staging_) staging_ = compute_->allocate_pinned({DType::f32, staging_bytes / 4});
  const std::size_t step = staging_bytes / size_of(array.dtype());
  for (std::size_t first = 0; first < array.size(); first += step) {
    const std::size_t count = std::min(step, array.size() - first);
    body(array.view(first, count), first, HostOutput(staging_.get(), array.dtype(), count));
  }
}

void Workbench::prepare(const Case& one) {
  const Problem& problem = one.problem;
  if (problem_ != problem || compute_ != one.compute) {
    device_.reset();
    pinned_.reset();
  }
  if (std::exchange(compute_, one.compute) != one.compute) staging_.reset();
  if (problem_ != problem) {
    problem_.reset();
    accepted_.clear();
    ordinary_ = {};
    ordinary_ = {problem.seeded_inputs(), Array(problem.output_layout())};
    problem_ = problem;
  }
  if (one.scope == Scope::kernel && !device_) {
    DeviceArrays arrays{{}, compute_->allocate(problem.output_layout())};
    for (Array& input : ordinary_.inputs) {
      arrays.inputs.push_back(compute_->allocate(input.layout()));
      for_each_piece(arrays.inputs.back(),
                     [&](const AnyView& piece, std::size_t first, HostOutput staged) {
                       copy_elements(part_of(input.view(), first, piece.size()), staged);
                       compute_->write(staged, piece);
                     });
    }
    device_ = std::move(arrays);
  }
  if (one.scope == Scope::pinned && !pinned_) {
    const auto pinned = [&](const Layout& layout) {
      return Array(layout, compute_->allocate_pinned(layout));
    };
    HostArrays arrays{{}, pinned(problem.output_layout())};
    for (const Array& input : ordinary_.inputs) {
      arrays.inputs.push_back(pinned(input.layout()));
      copy_elements(input.view(), arrays.inputs.back().view());
    }
    pinned_ = std::move(arrays);
  }
}

Verdict Workbench::check(const Case& one) {
  end_openmp_threads();
  prepare(one);
  const HostOutput output = host_arrays(one.scope).output.view();
  if (one.scope == Scope::kernel) {
    for_each_piece(device_->output,
                   [&](const AnyView& piece, std::size_t first, HostOutput staged) {
                     if (first == 0) poison(staged);
                     compute_->write(staged, piece);
                   });
    checked_seconds_ = time(one, 1);
    for_each_piece(device_->output,
                   [&](const AnyView& piece, std::size_t first, HostOutput staged) {
                     compute_->read(piece, staged);
                     copy_elements(staged, part_of(output, first, piece.size()));
                   });
  } else {
    poison(output);
    checked_seconds_ = time(one, 1);
  }
  return verify(one, output);
}

Verdict Workbench::verify(const Case& one, HostInput output) {
  // Only an opt-in variant has a tolerance of its own.
  const std::tuple key(digest(output), one.options.sigma,
                       one.kind == VariantKind::opt_in ? one.options.variant : "");
  if (const auto known = accepted_.find(key); known != accepted_.end()) return known->second;
  const Options options = one.problem.with_parameters(one.options);
  Verdict verdict =
      workload_of(one.problem.op).verify({views_of(ordinary_.inputs), output, options});
  if (verdict.ok()) accepted_[key] = verdict;
  return verdict;
}

void Workbench::warm_up(const Case& one) {
  prepare(one);
  wait_until_quiet();
  constexpr double warm_after_seconds = 0.1;
  if (checked_seconds_ > warm_after_seconds && one.compute->device().on_host) return;
  const auto enough = Clock::now() + 10ms;
  do {
    time(one, 1);
  } while (Clock::now() < enough);
}

double Workbench::time(const Case& one, std::size_t calls) {
  prepare(one);
  const Op op = one.problem.op;
  const Options options = one.problem.with_parameters(one.options);
  if (one.scope == Scope::kernel) {
    return compute_->time([&] {
      for (std::size_t call = 0; call < calls; ++call)
        compute_->run(op, device_->inputs, device_->output, options);
    });
  }
  HostArrays& arrays = host_arrays(one.scope);
  const std::vector<HostInput> inputs = views_of(arrays.inputs);
  const auto start = Clock::now();
  for (std::size_t call = 0; call < calls; ++call)
    compute_->run_host(op, inputs, arrays.output.view(), options);
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace triptych::bench
