set(sources
  data/bisection data/comparison data/csv data/history data/json data/ninodes data/runs data/summary data/trace
  document/formatting
  listings/doctor listings/findings listings/gpu_check listings/plan listings/plugins
  plot/axis plot/bars plot/charts plot/flame plot/markup plot/raster plot/scale query render site
  views/bisection views/comparison views/history views/history_parts views/knobs views/metrics
  views/phrases views/pictures views/profiles views/suite views/provenance views/result_tables views/site views/summary
  views/sweeps views/timing_charts views/tuning
  writers/html writers/html_tables writers/markdown writers/text writers/text_table)
list(TRANSFORM sources APPEND .cpp)
add_library(reports STATIC ${sources})
target_link_libraries(reports PUBLIC core_operations PRIVATE PkgConfig::re2 ${CMAKE_DL_LIBS})
decodebench_embed(reports reports/assets/assets.hpp decodebench::reports::assets
  assets/page.css assets/page.js assets/plot.css)

if(rsvg_FOUND)
  add_library(rasteriser MODULE plot/rasteriser.cpp)
  target_include_directories(rasteriser PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(rasteriser PRIVATE PkgConfig::rsvg)
  set_target_properties(rasteriser PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DECODEBENCH_PRIVATE_DIR})
  install(TARGETS rasteriser LIBRARY DESTINATION ${DECODEBENCH_PRIVATE_DIR})
  add_dependencies(decodebench rasteriser)
endif()
