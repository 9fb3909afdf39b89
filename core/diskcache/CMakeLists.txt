add_library(diskcache STATIC diskcache.cpp)
target_include_directories(diskcache PUBLIC include)
target_link_libraries(diskcache PRIVATE fmt::fmt imported::xxhash)
