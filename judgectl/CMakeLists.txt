find_package(CLI11 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(judged_ctl STATIC ${sources})
target_link_libraries(judged_ctl
  PUBLIC judged_packages judged_protocol judged_digest judged_base64 judged_report
  PRIVATE judged_tools judged_archive judged_http CLI11::CLI11 fmt::fmt LibArchive::LibArchive ZLIB::ZLIB)
publish_headers(judged_ctl)

add_executable(judgectl main.cpp)
target_link_libraries(judgectl PRIVATE judged_ctl)
configure_file(judged_parquet.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/judged-parquet COPYONLY)
