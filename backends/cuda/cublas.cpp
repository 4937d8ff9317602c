// Yardstick: cuBLAS, loaded on first use because linking it adds 0.1 s to every start.
//
// cuBLAS is column-major. A row-major matrix is its transpose there, and (AB)' = B'A', so the
// operands change places and nothing is copied.
#include "backends/core/blas.hpp"
#include "backends/cuda/queue.hpp"
#include "common/shared_library.hpp"

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>

namespace triptych::cuda {
namespace {

using detail::blas_extent;

// Spelled out because the header overloads the name for C++.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);

struct Cublas {
  std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  SharedLibrary library{{file, TRIPTYCH_CUDA_LIBRARY_DIR "/" + file},
                        "install cuBLAS, or add its folder to LD_LIBRARY_PATH"};
  decltype(&cublasCreate) create = library.find<decltype(cublasCreate)>("cublasCreate_v2");
  decltype(&cublasDestroy) destroy = library.find<decltype(cublasDestroy)>("cublasDestroy_v2");
  decltype(&cublasSetStream) set_stream =
      library.find<decltype(cublasSetStream)>("cublasSetStream_v2");
  decltype(&cublasSetWorkspace) set_workspace =
      library.find<decltype(cublasSetWorkspace)>("cublasSetWorkspace_v2");
  decltype(&cublasGetStatusName) status_name =
      library.find<decltype(cublasGetStatusName)>("cublasGetStatusName");
  decltype(&cublasSgeam) sgeam = library.find<decltype(cublasSgeam)>("cublasSgeam");
  decltype(&cublasDgeam) dgeam = library.find<decltype(cublasDgeam)>("cublasDgeam");
  decltype(&cublasSdot) sdot = library.find<decltype(cublasSdot)>("cublasSdot_v2");
  decltype(&cublasDdot) ddot = library.find<decltype(cublasDdot)>("cublasDdot_v2");
  decltype(&cublasSetPointerMode) set_pointer_mode =
      library.find<decltype(cublasSetPointerMode)>("cublasSetPointerMode_v2");
  decltype(&cublasGetProperty) property =
      library.find<decltype(cublasGetProperty)>("cublasGetProperty");
  GemmEx* gemm = library.find<GemmEx>("cublasGemmEx");
};

const Cublas& cublas() {
  static const Cublas loaded;
  return loaded;
}

std::string version() {
  const auto part = [](libraryPropertyType which) {
    int number = 0;
    cublas().property(which, &number);
    return std::to_string(number);
  };
  return "cuBLAS " + part(MAJOR_VERSION) + "." + part(MINOR_VERSION) + "." + part(PATCH_LEVEL);
}

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(
      status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::device_failure,
      "cuBLAS refused the call", {.native = cublas().status_name(status)});
}

/// A handle with a workspace of its own, so that no call has to get one for split-K.
struct Handle {
  static constexpr std::size_t workspace_bytes = 32 << 20;  // NVIDIA's advice for Hopper

  explicit Handle(cudaStream_t stream) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, workspace_bytes));
    workspace.reset(memory);
    cublasHandle_t created = nullptr;
    check_cublas(cublas().create(&created));
    native.reset(created);
    check_cublas(cublas().set_stream(created, stream));
    check_cublas(cublas().set_workspace(created, memory, workspace_bytes));
  }

  std::unique_ptr<void, decltype(&cudaFree)> workspace{nullptr, cudaFree};
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> native{nullptr, cublas().destroy};
};

cublasHandle_t handle_of(Queue& queue) {
  if (!queue.cublas) queue.cublas = std::make_shared<Handle>(queue.stream);
  return static_cast<Handle*>(queue.cublas.get())->native.get();
}

template <class T>
constexpr cudaDataType data_type = std::same_as<T, float>    ? CUDA_R_32F
                                   : std::same_as<T, double> ? CUDA_R_64F
                                   : std::same_as<T, f16>    ? CUDA_R_16F
                                                             : CUDA_R_16BF;

/// With the default math mode, `CUBLAS_COMPUTE_32F` is strict: it never rounds to tf32.
constexpr auto multiply = []<class T>(Queue& queue, const TypedCall<T>& call) {
  using Out = ProductOf<T>;
  const detail::MatmulSize size(call);
  const int m = blas_extent(size.m), n = blas_extent(size.n), k = blas_extent(size.k);
  const Out one = 1, zero = 0;
  check_cublas(cublas().gemm(
      handle_of(queue), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, call.in(1), data_type<T>, n,
      call.in(0), data_type<T>, k, &zero, call.template out<Out>(), data_type<Out>, n,
      std::same_as<T, double> ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
};

constexpr auto transpose = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const int rows = blas_extent(call.inputs[0].shape()[0]);
  const int columns = blas_extent(call.inputs[0].shape()[1]);
  const T one = 1, zero = 0;
  const auto geam = std::get<std::same_as<T, double>>(std::pair{cublas().sgeam, cublas().dgeam});
  check_cublas(geam(handle_of(queue), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, call.in(0),
                    columns, &zero, call.out(), rows, call.out(), rows));
};

/// cuBLAS's own axpy can only overwrite y, and is the slower. geam adds two matrices, and is fast
/// if they are not thin. So the elements go as columns of 1024, and then the rest.
constexpr auto axpy = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const auto geam = std::get<std::same_as<T, double>>(std::pair{cublas().sgeam, cublas().dgeam});
  const T alpha = static_cast<T>(call.options.alpha), one = 1;
  const auto add = [&](std::size_t first, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    check_cublas(geam(handle_of(queue), CUBLAS_OP_N, CUBLAS_OP_N, rows, columns, &alpha,
                      call.in(0) + first, rows, &one, call.in(1) + first, rows, call.out() + first,
                      rows));
  };
  constexpr int height = 1024;
  const std::size_t n = call.output.size(), rest = n % height;
  add(0, height, blas_extent(n / height));
  add(n - rest, static_cast<int>(rest), 1);
};

constexpr auto dot = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const auto function = std::get<std::same_as<T, double>>(std::pair{cublas().sdot, cublas().ddot});
  const int n = blas_extent(call.inputs[0].size());
  cublasHandle_t handle = handle_of(queue);
  check_cublas(cublas().set_pointer_mode(handle, CUBLAS_POINTER_MODE_DEVICE));
  const cublasStatus_t status = function(handle, n, call.in(0), 1, call.in(1), 1, call.out());
  check_cublas(cublas().set_pointer_mode(handle, CUBLAS_POINTER_MODE_HOST));
  check_cublas(status);
};

Table cublas_rows(const Device& device) {
  const auto why_missing = [] { return cublas().library.problem(); };
  detail::Row matmul = row(Op::matmul, "cublas", detail::Types<float, double, f16, bf16>{},
                           "NVIDIA's cublasGemmEx; f32 stays strict f32", multiply)
                           .yardstick(why_missing, version);
  if (device.capability < 80) std::erase(matmul.variant.dtypes, DType::bf16);
  return {matmul,
          row(Op::transpose, "cublas", Floats{}, "NVIDIA's cublas<t>geam", transpose)
              .yardstick(why_missing, version),
          row(Op::axpy, "cublas", Floats{}, "NVIDIA's cublas<t>geam, which outruns its axpy", axpy)
              .yardstick(why_missing, version),
          row(Op::dot, "cublas", Floats{}, "NVIDIA's cublas<t>dot", dot)
              .yardstick(why_missing, version)};
}

const Registered registered(cublas_rows);

}  // namespace
}  // namespace triptych::cuda

#else

namespace triptych::cuda {
namespace {

Table cublas_rows() {
  const auto missing = [](Op op) {
    return detail::unbuilt_yardstick(op, "cublas", "NVIDIA's cuBLAS", "install cuBLAS's headers");
  };
  return {missing(Op::matmul), missing(Op::transpose), missing(Op::axpy), missing(Op::dot)};
}

const Registered registered(cublas_rows);

}  // namespace
}  // namespace triptych::cuda

#endif
