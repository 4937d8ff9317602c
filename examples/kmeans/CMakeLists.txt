# Triptych's own build makes this in build/examples/kmeans. A copy of the folder builds by itself:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX    with Triptych installed in PREFIX
cmake_minimum_required(VERSION 3.22)
project(kmeans LANGUAGES CXX)

if(NOT TARGET triptych::triptych)
  find_package(triptych 1.1 REQUIRED)
endif()

add_executable(kmeans kmeans.cpp)
target_link_libraries(kmeans PRIVATE triptych::triptych)
# The kernels are compiled when the program runs, so it has to find them then.
target_compile_definitions(kmeans PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
