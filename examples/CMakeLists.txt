add_executable(example_export export.cpp)
tm1flow_configure(example_export)
target_link_libraries(example_export PRIVATE tm1flow::tm1flow tm1flow::emulator)
