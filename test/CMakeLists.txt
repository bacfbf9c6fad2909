find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)

# One program of Boost.Test suites. Each source `NAME_test.cpp` holds the suite `NAME_test` and is one CTest test.
function(tm1flow_add_tests program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${program} ${PROJECT_SOURCE_DIR}/test/main.cpp ${arg_SOURCES})
  tm1flow_configure(${program})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  target_link_libraries(${program} PRIVATE Boost::unit_test_framework ${arg_LIBRARIES})
  list(FILTER arg_SOURCES INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM suite)
    add_test(NAME ${suite} COMMAND ${program} --run_test=${suite} --report_level=short)
  endforeach()
endfunction()

add_subdirectory(emulator)
