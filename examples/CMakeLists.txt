add_executable(example_jobs jobs.cpp)
tm1flow_configure(example_jobs)
target_link_libraries(example_jobs PRIVATE tm1flow::tm1flow tm1flow::emulator)
