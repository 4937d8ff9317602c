// Compiles and launches OpenCL C on Oclgrind's interpreter, with no OpenCL driver in between.
#include <fmt/format.h>
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Program.h>

#include <cstdlib>

#include "backends/core/parameter_type.hpp"
#include "common/reject.hpp"
#include "simulator/checkers/opencl/loader.hpp"
#include "simulator/checkers/opencl/module/watcher.hpp"

namespace triptych::simulator::opencl {
namespace {

/// Oclgrind's own checks cannot be switched off, but their log can be sent nowhere.
std::unique_ptr<oclgrind::Context> quiet_context() {
  constexpr const char* variable = "OCLGRIND_LOG";
  const bool user_wants_log = std::getenv(variable) != nullptr;
  if (!user_wants_log) setenv(variable, "/dev/null", 1);
  auto context = std::make_unique<oclgrind::Context>();
  if (!user_wants_log) unsetenv(variable);
  return context;
}

struct Compiled {
  explicit Compiled(const std::string& text) : program(context.get(), text) {}

  /// Throws `unsupported` if it calls a function that Oclgrind lacks.
  std::unique_ptr<oclgrind::Kernel> kernel(const std::string& name) {
    std::unique_ptr<oclgrind::Kernel> made(program.createKernel(name));
    if (!made) throw Error(ErrorCode::unsupported, "Oclgrind cannot interpret the kernel " + name);
    return made;
  }

  std::unique_ptr<oclgrind::Context> context = quiet_context();
  oclgrind::Program program;
};

/// One of the strings that Clang notes for each parameter, such as "kernel_arg_type".
std::string note_on(const oclgrind::Kernel& kernel, unsigned parameter, std::string_view kind) {
  llvm::LLVMContext* const context = &kernel.getProgram()->getLLVMContext();
  const unsigned wanted =
      LLVMGetMDKindIDInContext(context, kind.data(), static_cast<unsigned>(kind.size()));
  std::size_t count = 0;
  const std::unique_ptr<MetadataEntries, void (*)(MetadataEntries*)> entries(
      LLVMGlobalCopyAllMetadata(as_value(kernel.getFunction()), &count),
      LLVMDisposeValueMetadataEntries);
  for (unsigned entry = 0; entry < count; ++entry) {
    if (LLVMValueMetadataEntriesGetKind(entries.get(), entry) != wanted) continue;
    const Value notes =
        LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries.get(), entry));
    unsigned length = 0;
    const char* const text = LLVMGetMDString(LLVMGetOperand(notes, parameter), &length);
    return {text, length};
  }
  return "";
}

detail::ParameterFacts facts_of(const oclgrind::Kernel& kernel, unsigned parameter) {
  detail::ParameterFacts facts{
      .type = note_on(kernel, parameter, "kernel_arg_type"),
      .is_local = kernel.getArgumentAddressQualifier(parameter) == CL_KERNEL_ARG_ADDRESS_LOCAL};
  if (detail::ParameterType(facts).lane_bytes != 0) return facts;
  facts.meaning = detail::element_name_in(note_on(kernel, parameter, "kernel_arg_base_type"));
  if (!facts.type.ends_with('*')) facts.bytes = kernel.getArgumentSize(parameter);
  return facts;
}

/// Lends a launch's buffers to Oclgrind, which works on them where they lie.
class LentBuffers {
 public:
  LentBuffers(oclgrind::Memory& memory, const std::vector<CheckedBuffer*>& buffers)
      : memory_(memory) {
    for (CheckedBuffer* buffer : buffers)
      addresses[buffer] =
          memory.createHostBuffer(buffer->size(), buffer->data(), CL_MEM_USE_HOST_PTR);
  }
  LentBuffers(const LentBuffers&) = delete;
  LentBuffers& operator=(const LentBuffers&) = delete;
  ~LentBuffers() {
    for (const auto& [buffer, address] : addresses) memory_.deallocateBuffer(address);
  }

  std::map<CheckedBuffer*, std::size_t> addresses;

 private:
  oclgrind::Memory& memory_;
};

class OclgrindKernel final : public CheckedKernel {
 public:
  OclgrindKernel(std::shared_ptr<Compiled> compiled, detail::KernelFacts facts)
      : compiled_(std::move(compiled)),
        facts_(std::move(facts)),
        kernel_(compiled_->kernel(facts_.symbol)),
        code_(LLVMGetGlobalParent(as_value(kernel_->getFunction()))) {}

  void describe_resources(KernelInfo& info) const override {
    info.shared_bytes = kernel_->getLocalMemorySize();
  }

  Report run(const CheckedLaunch& launch) override {
    const auto [groups, group] = launch.grid;
    check_required_size(group);
    oclgrind::Context& context = *compiled_->context;
    const LentBuffers lent(*context.getGlobalMemory(), launch.buffers);
    Arrays arrays = declared_arrays();
    for (const auto& [buffer, address] : lent.addresses) arrays.arguments[address] = buffer;
    for (unsigned index = 0; index < launch.arguments.size(); ++index)
      set_argument(index, launch.arguments[index], lent, arrays);

    const oclgrind::Size3 items(std::size_t{groups.x} * group.x, std::size_t{groups.y} * group.y,
                                std::size_t{groups.z} * group.z);
    const unsigned dimensions = items.z > 1 ? 3 : items.y > 1 ? 2 : 1;
    Watcher watcher(context, code_, launch, arrays);
    context.registerPlugin(&watcher);
    oclgrind::KernelInvocation::run(&context, kernel_.get(), dimensions, {0, 0, 0}, items,
                                    {group.x, group.y, group.z});
    context.unregisterPlugin(&watcher);
    return watcher.report();
  }

 private:
  void check_required_size(Dim3 group) const {
    std::array<std::size_t, 3> required{};
    kernel_->getRequiredWorkGroupSize(required.data());
    const auto [x, y, z] = required;
    if (x == 0 || (x == group.x && y == group.y && z == group.z)) return;
    reject(
        "the block is {}x{}x{}, and the kernel's reqd_work_group_size is {}x{}x{}; make them agree",
        group.x, group.y, group.z, x, y, z);
  }

  /// Clang calls a kernel's local array "KERNEL.NAME".
  Arrays declared_arrays() const {
    Arrays arrays;
    for (auto entry = kernel_->values_begin(); entry != kernel_->values_end(); ++entry) {
      const auto& [value, contents] = *entry;
      if (LLVMIsAGlobalVariable(value) == nullptr) continue;
      const std::string name = name_of(value);
      ArrayShape shape = shape_of(name.substr(name.find('.') + 1), LLVMGlobalGetValueType(value));
      const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(value));
      if (space == oclgrind::AddrSpaceLocal) {
        arrays.local[value] = std::move(shape);
      } else if (space != oclgrind::AddrSpacePrivate) {
        arrays.constants[contents.getPointer()] = std::move(shape);
      }
    }
    return arrays;
  }

  void set_argument(unsigned index, const CheckedArgument& argument, const LentBuffers& lent,
                    Arrays& arrays) {
    oclgrind::TypedValue value{static_cast<unsigned>(argument.bytes), 1,
                               static_cast<unsigned char*>(argument.value)};
    const Value parameter = LLVMGetParam(as_value(kernel_->getFunction()), index);
    std::size_t address = 0;
    if (argument.buffer != nullptr) {
      argument.buffer->parameter = name_of(parameter);
      const std::byte* const start = *static_cast<std::byte* const*>(argument.value);
      address = lent.addresses.at(argument.buffer) + (start - argument.buffer->data());
      value.data = reinterpret_cast<unsigned char*>(&address);
    } else if (argument.value == nullptr) {
      std::size_t element_bytes = detail::ParameterType(facts_.parameters[index]).bytes;
      if (element_bytes == 0 || argument.bytes % element_bytes != 0) element_bytes = 1;
      arrays.local[parameter] = {
          name_of(parameter), element_bytes, {argument.bytes / element_bytes}};
    }
    kernel_->setArgument(index, value);
  }

  std::shared_ptr<Compiled> compiled_;
  detail::KernelFacts facts_;
  std::unique_ptr<oclgrind::Kernel> kernel_;
  CodeMap code_;
};

class OclgrindProgram final : public detail::Program {
 public:
  explicit OclgrindProgram(std::shared_ptr<Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::unique_ptr<detail::Function> function(const detail::KernelFacts& kernel) const override {
    return std::make_unique<OclgrindKernel>(compiled_, kernel);
  }

 private:
  std::shared_ptr<Compiled> compiled_;
};

class OclgrindCompiler final : public CheckingCompiler {
 public:
  detail::Build build(const detail::Source& source, bool /*for_cache*/) const override {
    // Unoptimised, so that each access in the source is made, at its own line.
    std::string options = "-O0";
    for (const std::string folder : source.include_folders) options += " -I \"" + folder + "\"";
    for (const std::string& flag : source.flags) options += " " + flag;
    const auto compiled = std::make_shared<Compiled>(source.preamble() + source.text + "\n");
    oclgrind::Program& program = compiled->program;
    if (!program.build(oclgrind::Program::BUILD, options.c_str()))
      detail::refuse_source(program.getBuildLog());

    detail::Image image{{}, program.getBuildLog(), {}, {}};
    for (const std::string& name : program.getKernelNames()) {
      const std::unique_ptr<oclgrind::Kernel> kernel = compiled->kernel(name);
      detail::KernelFacts& facts = image.kernels.emplace_back(detail::KernelFacts{name, name});
      for (unsigned parameter = 0; parameter < kernel->getNumArguments(); ++parameter)
        facts.parameters.push_back(facts_of(*kernel, parameter));
    }
    return {std::move(image), std::make_shared<OclgrindProgram>(compiled)};
  }
};

}  // namespace
}  // namespace triptych::simulator::opencl

void triptych_open_oclgrind(std::shared_ptr<const triptych::detail::Compiler>& compiler) {
  compiler = std::make_shared<triptych::simulator::opencl::OclgrindCompiler>();
}
