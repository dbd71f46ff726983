find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(acl REQUIRED IMPORTED_TARGET libacl)
pkg_check_modules(cap REQUIRED IMPORTED_TARGET libcap)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

# A library of one folder, which may include its own headers and those of the libraries named after it.
function(daemon_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(judged_${folder} STATIC ${sources})
  target_link_libraries(judged_${folder} PUBLIC ${ARGN})
  publish_headers(judged_${folder} ${folder})
endfunction()

# From the bottom.
daemon_layer(host judged_sandbox judged_log judged_digest fmt::fmt cap)
daemon_layer(config judged_host judged_protocol judged_yaml Boost::headers)
daemon_layer(languages judged_config)
daemon_layer(engine judged_languages)
daemon_layer(graders judged_engine)
daemon_layer(bank judged_graders judged_archive)
daemon_layer(ledger judged_host judged_protocol judged_database judged_report)
daemon_layer(doctor judged_bank judged_ledger PkgConfig::acl)
daemon_layer(service judged_doctor)
daemon_layer(server judged_service PkgConfig::systemd)
add_library(judged_judged ALIAS judged_server)

add_executable(judged main.cpp)
target_link_libraries(judged PRIVATE judged_judged CLI11::CLI11)
add_dependencies(judged judged-launcher)

# The daemon looks for its runtimes relative to itself, in a build folder as when it is installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/judged)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtimes ${PROJECT_BINARY_DIR}/share/judged/runtimes SYMBOLIC)
