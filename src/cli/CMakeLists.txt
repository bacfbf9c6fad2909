find_package(CLI11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

add_executable(tm1flow_command demo.cpp folded_comments.cpp main.cpp query.cpp run.cpp runtime.cpp serve.cpp
  serve_flags.cpp yaml.cpp)
tm1flow_configure(tm1flow_command)
set_target_properties(tm1flow_command PROPERTIES OUTPUT_NAME tm1flow)
target_compile_definitions(tm1flow_command PRIVATE TM1FLOW_VERSION="${PROJECT_VERSION}")
# yaml-cpp's target has a namespace from version 0.8.
target_link_libraries(tm1flow_command PRIVATE
  tm1flow::tm1flow tm1flow::emulator CLI11::CLI11 $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
