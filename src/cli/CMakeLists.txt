find_package(CLI11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

add_executable(tm1flow_command demo.cpp folded_comments.cpp job_loading.cpp main.cpp plan.cpp query.cpp run.cpp
  runtime.cpp serve.cpp serve_flags.cpp yaml.cpp)
tm1flow_configure(tm1flow_command)
set_target_properties(tm1flow_command PROPERTIES OUTPUT_NAME tm1flow)
target_compile_definitions(tm1flow_command PRIVATE TM1FLOW_VERSION="${PROJECT_VERSION}")
# yaml-cpp's target has a namespace from version 0.8.
target_link_libraries(tm1flow_command PRIVATE
  tm1flow::tm1flow tm1flow::emulator CLI11::CLI11 $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

# The demo runs the example job files, which it carries as text.
set(demo_files "")
foreach(name IN ITEMS export.yaml import.yaml copy.yaml imports/US_Sales.csv imports/EU_Sales.csv imports/AP_Sales.csv)
  set(path ${PROJECT_SOURCE_DIR}/examples/jobs/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND demo_files "{\"${name}\", R\"file(${text})file\"},\n")
endforeach()
file(GENERATE OUTPUT demo_files.inc CONTENT "${demo_files}")
target_include_directories(tm1flow_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
