# Each part that needs a library is a target of its own, so that the static programs link none of those.
add_library(judged_base STATIC cgroup.cpp fences.cpp file.cpp raw_json.cpp storage.cpp table.cpp text.cpp)
publish_headers(judged_base)

add_library(judged_json STATIC fields.cpp json.cpp json_syntax.cpp)
target_link_libraries(judged_json PUBLIC judged_base nlohmann_json::nlohmann_json)

pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
add_library(judged_yaml STATIC yaml.cpp)
target_link_libraries(judged_yaml PUBLIC judged_json PRIVATE PkgConfig::yaml)

find_package(SQLite3 REQUIRED)
add_library(judged_database STATIC database.cpp)
target_link_libraries(judged_database PUBLIC judged_base PRIVATE SQLite::SQLite3)

find_package(spdlog REQUIRED)
add_library(judged_log STATIC log.cpp)
target_link_libraries(judged_log PUBLIC judged_base PRIVATE spdlog::spdlog)

find_package(OpenSSL REQUIRED)
add_library(judged_digest STATIC digest.cpp)
target_link_libraries(judged_digest PUBLIC judged_base PRIVATE fmt::fmt OpenSSL::Crypto)

find_package(Boost 1.81 REQUIRED)
add_library(judged_base64 STATIC base64.cpp)
target_link_libraries(judged_base64 PUBLIC judged_base PRIVATE Boost::headers)

find_package(LibArchive REQUIRED)
add_library(judged_archive STATIC archive.cpp)
target_link_libraries(judged_archive PUBLIC judged_base PRIVATE LibArchive::LibArchive)
