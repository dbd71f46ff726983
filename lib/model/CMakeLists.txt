add_library(judged_model STATIC job_codec.cpp result_codec.cpp runtime_codec.cpp yes_no_tokens.cpp)
target_link_libraries(judged_model PUBLIC judged_json)
publish_headers(judged_model)
