add_library(judged_base STATIC file.cpp raw_json.cpp storage.cpp table.cpp text.cpp)
publish_headers(judged_base)

find_package(SQLite3 REQUIRED)
add_library(judged_database STATIC database.cpp)
target_link_libraries(judged_database PUBLIC judged_base PRIVATE SQLite::SQLite3)
