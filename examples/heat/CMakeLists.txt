# Triptych's own build makes this in build/examples/heat. A copy of the folder builds by itself:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX    with Triptych installed in PREFIX
cmake_minimum_required(VERSION 3.22)
project(heat LANGUAGES CXX)

if(NOT TARGET triptych::triptych)
  find_package(triptych 1.1 REQUIRED)
endif()

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE triptych::triptych)
# The kernels are compiled when the program runs, so it has to find them then.
target_compile_definitions(heat PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
