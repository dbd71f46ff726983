find_package(pugixml REQUIRED)
pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS checktestdata.py)
file(READ checktestdata.py checktestdata_source)
configure_file(checktestdata_source.hpp.in checktestdata_source.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp formats/*.cpp)
add_library(judged_packages STATIC ${sources})
target_include_directories(judged_packages PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(judged_packages
  PUBLIC judged_protocol
  PRIVATE judged_archive judged_base64 judged_digest judged_yaml fmt::fmt pugixml::pugixml PkgConfig::gumbo)
publish_headers(judged_packages)
