# A project of its own that uses Triptych. It needs only a C++20 compiler.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX    with Triptych installed in PREFIX
#   cmake -S . -B build -DTRIPTYCH_GIT_URL=URL        to fetch it and build it along
cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)

set(TRIPTYCH_GIT_URL "" CACHE STRING "Where to fetch Triptych from, if it is not installed")
set(TRIPTYCH_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")

if(TRIPTYCH_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(triptych GIT_REPOSITORY ${TRIPTYCH_GIT_URL} GIT_TAG ${TRIPTYCH_GIT_TAG})
  FetchContent_MakeAvailable(triptych)
else()
  find_package(triptych 1.1 REQUIRED)
endif()

add_executable(client client.cpp)
target_link_libraries(client PRIVATE triptych::triptych)
