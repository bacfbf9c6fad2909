cmake_minimum_required(VERSION 3.25)
project(tm1flow VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Coroutine library and command for IBM TM1 / Planning Analytics")

option(TM1FLOW_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TM1FLOW_BUILD_BENCHMARK "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

include(cmake/targets.cmake)

add_subdirectory(src)
add_subdirectory(src/emulator)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(src/cli)
  add_subdirectory(examples)
endif()

if(TM1FLOW_BUILD_BENCHMARK)
  add_subdirectory(bench)
endif()

if(TM1FLOW_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
