find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(OpenSSL REQUIRED)

# Needs no shared library, so that a static program can serve plain HTTP.
add_library(judged_http_server STATIC address.cpp connection.cpp server.cpp)
target_link_libraries(judged_http_server PUBLIC judged_base Boost::headers Threads::Threads)
publish_headers(judged_http_server)

add_library(judged_http STATIC address_guard.cpp client.cpp tls.cpp url.cpp)
target_link_libraries(judged_http PUBLIC judged_http_server PRIVATE Boost::url OpenSSL::SSL)
