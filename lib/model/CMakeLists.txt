add_library(judged_model STATIC result_codec.cpp)
target_link_libraries(judged_model PUBLIC judged_json)
publish_headers(judged_model)

# Apart, since the static judge-mcp sends no jobs and cannot link the field reader's libraries.
add_library(judged_job_codec STATIC job_codec.cpp)
target_link_libraries(judged_job_codec PUBLIC judged_model judged_fields)
