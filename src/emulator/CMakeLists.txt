add_library(tm1flow_emulator
  common/scanner.cpp
  http/certificate.cpp
  http/gzip.cpp
  http/listener.cpp
  http/message.cpp
  mdx/cell_cursor.cpp
  mdx/cellset.cpp
  mdx/names.cpp
  mdx/non_empty.cpp
  mdx/parser.cpp
  mdx/sets.cpp
  mdx/tuple_set.cpp
  model/catalog.cpp
  model/cell_store.cpp
  model/cube_reader.cpp
  model/dimension.cpp
  model/fill.cpp
  model/rules.cpp
  model/sample.cpp
  odata/filter.cpp
  odata/json.cpp
  odata/json_writer.cpp
  odata/projection.cpp
  odata/schema.cpp
  odata/serializer.cpp
  odata/url.cpp
  resources/cell_operations.cpp
  resources/cellset_types.cpp
  resources/model_operations.cpp
  resources/model_types.cpp
  resources/root_types.cpp
  resources/router.cpp
  resources/session_operations.cpp
  server.cpp
  service/async_requests.cpp
  service/dispatcher.cpp
  service/query_gate.cpp
  service/sessions.cpp)
add_library(tm1flow::emulator ALIAS tm1flow_emulator)
tm1flow_configure(tm1flow_emulator)
target_include_directories(tm1flow_emulator PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tm1flow_emulator PRIVATE
  tm1flow_plumbing Boost::json Boost::url OpenSSL::SSL Threads::Threads ZLIB::ZLIB)
