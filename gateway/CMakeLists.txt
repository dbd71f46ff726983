find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
# Its CMake package would also want the libraries of its own server and client.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

set(openapi_file ${PROJECT_SOURCE_DIR}/docs/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${openapi_file})
file(READ ${openapi_file} openapi)
configure_file(api/openapi_text.hpp.in openapi_text.hpp @ONLY)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cluster/queue.lua)
file(READ cluster/queue.lua queue_script)
configure_file(cluster/queue_script.hpp.in queue_script.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(judged_gateway STATIC serve.cpp ${sources})
target_include_directories(judged_gateway PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(judged_gateway
  PUBLIC judged_base64 judged_protocol judged_http judged_digest judged_log
  PRIVATE judged_archive judged_packages judged_database Boost::url fmt::fmt OpenSSL::Crypto PkgConfig::hiredis
          PkgConfig::prometheus)
publish_headers(judged_gateway)

add_executable(judge-gateway main.cpp)
target_link_libraries(judge-gateway PRIVATE judged_gateway CLI11::CLI11)
