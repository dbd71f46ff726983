find_package(LibArchive REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp formats/*.cpp)
add_library(judged_packages STATIC ${sources})
target_link_libraries(judged_packages
  PUBLIC judged_protocol
  PRIVATE fmt::fmt LibArchive::LibArchive pugixml::pugixml PkgConfig::yaml)
publish_headers(judged_packages)
