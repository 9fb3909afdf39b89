add_library(tensorfile STATIC safetensors.cpp)
target_include_directories(tensorfile PUBLIC include)
target_link_libraries(tensorfile PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
