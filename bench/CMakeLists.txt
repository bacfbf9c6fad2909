add_executable(tm1flow_bench coroutines.cpp main.cpp model.cpp thread_pool.cpp)
tm1flow_configure(tm1flow_bench)
target_link_libraries(tm1flow_bench PRIVATE tm1flow::tm1flow tm1flow::emulator)
