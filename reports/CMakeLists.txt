set(sources
  data/bisection data/comparison data/csv data/history data/json data/ninodes data/reason data/runs
  data/summary data/trace
  document/formatting
  listings/doctor listings/findings listings/gpu_check listings/plan listings/plugins
  plot/axis plot/bars plot/charts plot/flame plot/markup plot/raster plot/scale query render site
  views/advice views/bisection views/comparison views/conclusions views/headline views/history
  views/history_changes views/history_parts views/knobs views/metrics views/notes views/phrases views/pictures
  views/profiles views/provenance views/result_tables views/scopes views/site views/suite views/summary
  views/sweeps views/timing_charts views/tuning views/tuning_result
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
