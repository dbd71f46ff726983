add_library(judged_mcp STATIC
  calls_in_flight.cpp daemon_link.cpp http_headers.cpp http_transport.cpp
  session.cpp settings.cpp stdio_transport.cpp tool_listing.cpp windows_paths.cpp workspace.cpp)
target_link_libraries(judged_mcp PUBLIC judged_protocol judged_tools Threads::Threads PRIVATE judged_base64 judged_http_server)
publish_headers(judged_mcp)

# Static, so that the one file works wherever it is copied.
add_executable(judge-mcp main.cpp)
target_link_libraries(judge-mcp PRIVATE judged_mcp)
if(NOT JUDGED_SANITIZE)
  target_link_options(judge-mcp PRIVATE -static)
endif()
