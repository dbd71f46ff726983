find_package(pugixml REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp formats/*.cpp)
add_library(judged_packages STATIC ${sources})
target_link_libraries(judged_packages
  PUBLIC judged_protocol
  PRIVATE fmt::fmt judged_archive pugixml::pugixml judged_yaml)
publish_headers(judged_packages)
