// Every variant of every operation, on every device, in every type and configuration, against the
// reference. The cases come from the variant tables and the workloads; nothing is listed here.
#include <algorithm>
#include <cstring>

#include "bench/cases/data.hpp"
#include "bench/cases/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/guarded.hpp"

namespace triptych::testing {
namespace {

using bench::Array;
using bench::Problem;

struct Case {
  std::string device;
  Variant variant;
  DType dtype;
  std::string configuration;
  /// One of the operation's parameters at a value other than its default, or none.
  const Parameter* parameter = nullptr;
  std::string_view value{};
};

std::ostream& operator<<(std::ostream& stream, const Case& each) {
  stream << name_of(each.variant.op) << '_' << each.device << '_' << each.variant.name << '_'
         << name_of(each.dtype) << (each.configuration.empty() ? "" : "_") << each.configuration;
  if (each.parameter != nullptr) stream << '_' << each.parameter->name << '_' << each.value;
  return stream;
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const std::string& device : device_ids()) {
    for (const Variant& variant : shared_compute(device).variants()) {
      if (variant.op == Op::hello) continue;
      for (const DType dtype : variant.dtypes) {
        cases.push_back({device, variant, dtype, ""});
        bool is_default = true;
        for (const Configuration& configuration : variant.configurations) {
          if (configuration.dtype != dtype || std::exchange(is_default, false)) continue;
          cases.push_back({device, variant, dtype, configuration.name});
        }
      }
      for (const Parameter& parameter : describe(variant.op).parameters) {
        for (const std::string_view value : parameter.test_values) {
          cases.push_back({device, variant, variant.dtypes.at(0), "", &parameter, value});
        }
      }
    }
  }
  return cases;
}

/// The product of the extents, unless that exceeds both the arithmetic and every array.
std::size_t steps_of(const Problem& problem) {
  auto most = static_cast<std::size_t>(bench::workload_of(problem.op).operations(problem.size));
  most = std::max(
      {most, problem.input_layouts()[0].shape.size(), problem.output_layout().shape.size()});
  return std::min(problem.size.size(), most);
}

class Conformance : public ::testing::TestWithParam<Case> {
 protected:
  static void expect_right(const Problem& problem, const std::vector<Array>& inputs,
                           HostInput output) {
    const bench::Verdict verdict =
        bench::workload_of(problem.op).verify({bench::views_of(inputs), output, options(problem)});
    EXPECT_TRUE(verdict.ok()) << verdict.problem();
  }

  static Options options(const Problem& problem) {
    const Case& each = GetParam();
    Options chosen = problem.with_parameters({each.variant.name, each.configuration});
    if (each.parameter != nullptr) each.parameter->set(chosen, each.value);
    return chosen;
  }
  static Layout output_of(const Problem& problem) {
    return output_layout(problem.op, problem.input_layouts(), options(problem));
  }
  static Compute& compute() { return shared_compute(GetParam().device); }

  /// `misalignments` are of each input and then the output, in elements.
  static void check(const Problem& problem, std::array<std::size_t, 3> misalignments,
                    bool in_place) {
    SCOPED_TRACE("size " + to_string(problem.size) + ", offsets " +
                 ::testing::PrintToString(misalignments) + (in_place ? ", in place" : ""));
    const std::vector<Array> inputs = problem.seeded_inputs();
    std::vector<Guarded> guarded;
    std::vector<AnyView> views;
    for (const Array& input : inputs) {
      guarded.emplace_back(compute(), input.layout(), misalignments.at(views.size()));
      views.push_back(guarded.back().view());
      compute().write(input.view(), views.back());
    }
    Guarded separate(compute(), output_of(problem), misalignments.back());
    Guarded& output = in_place ? guarded.back() : separate;

    compute().run(problem.op, views, output.view(), options(problem));

    expect_right(problem, inputs, output.read_back());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (&guarded[i] == &output || views[i].size() == 0) continue;
      EXPECT_EQ(std::memcmp(guarded[i].read_back().data(), inputs[i].view().data(),
                            views[i].size_bytes()),
                0)
          << "changed an input";
    }
  }

  static void check_host_form(const Problem& problem) {
    SCOPED_TRACE("size " + to_string(problem.size) + ", host form");
    const std::vector<Array> inputs = problem.seeded_inputs();
    Array output(output_of(problem));
    bench::poison(output.view());
    compute().run_host(problem.op, bench::views_of(inputs), output.view(), options(problem));
    expect_right(problem, inputs, output.view());
  }
};

TEST_P(Conformance, MatchesTheReference) {
  const Variant& variant = GetParam().variant;
  if (!variant.unavailable.empty()) GTEST_SKIP() << variant.unavailable;
  // For simulators, which would take hours over the larger sizes.
  const std::vector<std::string> size_cap = words_of_variable("TRIPTYCH_TEST_MAX_SIZE");
  const bool plain_or_default = variant.name == "textbook" || variant.name == "tuned";
  for (const Shape& size : bench::workload_of(variant.op).awkward_sizes) {
    const Problem problem{variant.op, GetParam().dtype, size};
    if (!size_cap.empty() && steps_of(problem) > std::stoul(size_cap[0])) continue;
    check(problem, {0, 0, 0}, false);
    check(problem, {1, 2, 3}, false);
    if (describe(variant.op).access == Access::element_wise) check(problem, {0, 0, 0}, true);
    if (plain_or_default && GetParam().configuration.empty()) check_host_form(problem);
    if (HasFailure()) return;
  }
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Conformance);
INSTANTIATE_TEST_SUITE_P(All, Conformance, ::testing::ValuesIn(all_cases()), [](const auto& each) {
  return identifier(::testing::PrintToString(each.param));
});

}  // namespace
}  // namespace triptych::testing
