add_library(judged_tools STATIC catalog.cpp instructions.cpp schema.cpp)
target_link_libraries(judged_tools PUBLIC judged_json)
publish_headers(judged_tools)
