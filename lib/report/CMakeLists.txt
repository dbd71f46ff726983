file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_template.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${page_files}
  VERBATIM)

find_package(date REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(judged_report STATIC ${sources} page_template.cpp)
target_link_libraries(judged_report PUBLIC judged_model judged_base PRIVATE date::date fmt::fmt)
# GCC warns of a value in date.h that is read only after its stream has failed.
target_compile_options(judged_report PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
publish_headers(judged_report)
