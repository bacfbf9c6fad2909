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

tm1flow_add_tests(tm1flow_tests
  SOURCES
    support/books.cpp
    support/files.cpp
    support/harness.cpp
    support/model.cpp
    cancellation_test.cpp
    command_test.cpp
    config_ini_test.cpp
    copy_test.cpp
    csv_test.cpp
    decoder_test.cpp
    export_test.cpp
    http_message_test.cpp
    import_test.cpp
    job_file_test.cpp
    mapping_test.cpp
    mdx_text_test.cpp
    names_test.cpp
    query_test.cpp
    scheduler_test.cpp
    session_test.cpp
    serial_model_test.cpp
    transport_test.cpp
    world_bank_test.cpp
    write_test.cpp
  LIBRARIES tm1flow::tm1flow tm1flow::emulator)
add_dependencies(tm1flow_tests tm1flow_command)

# Other people's data is not part of the repository. Tests that need it say that they were skipped.
set(TM1FLOW_OUTSIDE_DATA ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Folder of third-party test data")
target_compile_definitions(tm1flow_tests PRIVATE
  TM1FLOW_COMMAND="$<TARGET_FILE:tm1flow_command>"
  TM1FLOW_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  TM1FLOW_OUTSIDE_DATA="${TM1FLOW_OUTSIDE_DATA}")

set_tests_properties(cancellation_test copy_test query_test scheduler_test session_test transport_test
  PROPERTIES LABELS concurrency)

set_tests_properties(world_bank_test PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED for lack")

add_test(NAME example_jobs
  COMMAND example_jobs ${PROJECT_SOURCE_DIR}/examples/jobs/imports ${CMAKE_CURRENT_BINARY_DIR}/example_exports)
