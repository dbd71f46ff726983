add_library(judged_protocol STATIC client.cpp json.cpp json_syntax.cpp message.cpp upload.cpp)
target_link_libraries(judged_protocol PUBLIC judged_base nlohmann_json::nlohmann_json)
publish_headers(judged_protocol)
