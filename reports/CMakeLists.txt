set(sources
  comparison comparison_formats csv differences doctor document findings grids history
  history_formats json json_writing machines markdown markup ninodes phrases plan_listing
  plugins_listing pooled_means render speedup store_listings summary table text
  html/evidence html/history_page html/page html/provenance html/summary_page html/tuning
  plot/axis plot/by_case plot/charts plot/raster plot/scale)
list(TRANSFORM sources APPEND .cpp)
add_library(reports STATIC ${sources})
target_link_libraries(reports PUBLIC core_runner PRIVATE PkgConfig::re2 ${CMAKE_DL_LIBS})
decodebench_embed(reports reports/assets.hpp decodebench::reports::assets
  html/page.css html/page.js plot/plot.css)

if(rsvg_FOUND)
  add_library(rasteriser MODULE plot/rasteriser.cpp)
  target_include_directories(rasteriser PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(rasteriser PRIVATE PkgConfig::rsvg)
  set_target_properties(rasteriser PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DECODEBENCH_PRIVATE_DIR})
  install(TARGETS rasteriser LIBRARY DESTINATION ${DECODEBENCH_PRIVATE_DIR})
  add_dependencies(decodebench rasteriser)
endif()
