# Plumbing that the client and the emulator share. Request builders, escapers and decoders stay out of
# it: a mistake made on both sides of a test would cancel out.
add_library(tm1flow_plumbing
  text/base64.cpp
  text/names.cpp
  text/numbers.cpp)
tm1flow_configure(tm1flow_plumbing)
target_link_libraries(tm1flow_plumbing PRIVATE ICU::uc OpenSSL::Crypto)

add_library(tm1flow
  base/cells.cpp
  base/error.cpp
  os/system.cpp
  text/csv_writer.cpp
  text/encoding.cpp
  text/escape.cpp
  text/ini.cpp
  text/mdx_members.cpp
  text/mdx_outline.cpp
  text/mdx_tokens.cpp
  text/text_template.cpp
  text/wording.cpp
  async/hop.cpp
  async/stop.cpp
  async/waiting.cpp
  http/connection.cpp
  http/endpoint.cpp
  http/gzip.cpp
  http/message.cpp
  http/response.cpp
  session/config_ini.cpp
  session/cookie_jar.cpp
  session/exchange.cpp
  session/pool.cpp
  session/retry.cpp
  session/server_error.cpp
  rest/cell_locator.cpp
  rest/cellset_decoder.cpp
  rest/cellset_events.cpp
  rest/cellset_parser.cpp
  rest/client.cpp
  rest/client_core.cpp
  rest/metadata.cpp
  rest/name_checker.cpp
  rest/open_query.cpp
  rest/plain_spelling.cpp
  rest/query_context.cpp
  rest/query_reader.cpp
  rest/tuple_store.cpp
  jobs/csv_file.cpp
  jobs/export.cpp
  jobs/export_templates.cpp
  jobs/job_file.cpp
  jobs/plan.cpp
  jobs/report.cpp
  jobs/scheduler.cpp)
add_library(tm1flow::tm1flow ALIAS tm1flow)
tm1flow_configure(tm1flow)
target_compile_definitions(tm1flow PRIVATE ZLIB_CONST)
target_include_directories(tm1flow PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tm1flow
  PUBLIC Boost::json Threads::Threads
  PRIVATE tm1flow_plumbing Boost::url OpenSSL::SSL ZLIB::ZLIB ICU::uc)
