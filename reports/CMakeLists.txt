add_library(reports STATIC
  doctor.cpp json.cpp picture.cpp plan_listing.cpp plugins_listing.cpp
  summary.cpp table.cpp text.cpp)
target_link_libraries(reports PUBLIC core_runner PRIVATE PNG::PNG)
