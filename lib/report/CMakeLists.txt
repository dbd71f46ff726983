file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_template.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${page_files}
  VERBATIM)

add_library(judged_report STATIC csv.cpp html.cpp interval.cpp json_sections.cpp log_folder.cpp log_line.cpp
                                 markdown.cpp outcome.cpp page_template.cpp render.cpp report.cpp run.cpp
                                 sheets.cpp tables.cpp test_summary.cpp timestamp.cpp)
target_link_libraries(judged_report PUBLIC judged_protocol judged_base PRIVATE fmt::fmt)
publish_headers(judged_report)
