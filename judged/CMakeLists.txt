find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(acl REQUIRED IMPORTED_TARGET libacl)
pkg_check_modules(cap REQUIRED IMPORTED_TARGET libcap)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp graders/*/*.cpp)
add_library(judged_judged STATIC ${sources})
target_link_libraries(judged_judged
  PUBLIC judged_job_codec judged_protocol judged_report judged_sandbox judged_log fmt::fmt
  PRIVATE Boost::headers judged_archive judged_digest judged_database PkgConfig::acl
          PkgConfig::systemd judged_yaml cap)
publish_headers(judged_judged)

add_executable(judged main.cpp)
target_link_libraries(judged PRIVATE judged_judged CLI11::CLI11)
add_dependencies(judged judged-launcher)

# The daemon looks for its runtimes relative to itself, in a build folder as when it is installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/judged)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtimes ${PROJECT_BINARY_DIR}/share/judged/runtimes SYMBOLIC)
