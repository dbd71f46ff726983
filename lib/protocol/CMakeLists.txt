add_library(judged_protocol STATIC client.cpp default_paths.cpp import_record.cpp job_check.cpp message.cpp sample.cpp upload.cpp)
target_link_libraries(judged_protocol PUBLIC judged_model)
publish_headers(judged_protocol)
