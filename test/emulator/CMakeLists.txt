tm1flow_add_tests(tm1flow_emulator_tests
  SOURCES
    emulator_async_test.cpp
    emulator_faults_test.cpp
    emulator_http_test.cpp
    emulator_mdx_test.cpp
    emulator_model_test.cpp
    emulator_odata_test.cpp
    emulator_processes_test.cpp
    emulator_sessions_test.cpp
    emulator_threads_test.cpp
    emulator_ti_test.cpp
    emulator_views_test.cpp
    emulator_writes_test.cpp
    fixture.cpp
    test_connection.cpp
  LIBRARIES tm1flow::emulator tm1flow_plumbing Boost::json OpenSSL::SSL Threads::Threads ZLIB::ZLIB)
# Unoptimised, these tests build in half the time and spend theirs in the emulator anyway.
target_compile_options(tm1flow_emulator_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
set_tests_properties(emulator_async_test emulator_faults_test emulator_processes_test emulator_threads_test
  PROPERTIES LABELS concurrency)
