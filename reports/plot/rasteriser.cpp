// Converts SVG to PNG with librsvg. This is a separate library, which raster.cpp loads on demand.
#include <librsvg/rsvg.h>

#include <algorithm>
#include <memory>

#include "reports/plot/raster.hpp"

extern "C" __attribute__((
    visibility("default"))) decodebench::reports::plot::Rasteriser decodebench_rasterise;

bool decodebench_rasterise(const std::string& svg, std::string& result) {
  GError* error = nullptr;
  const auto failure = [&] {
    result = error != nullptr ? error->message : "the drawing has no size";
    g_clear_error(&error);
    return false;
  };
  const std::unique_ptr<RsvgHandle, void (*)(void*)> drawing(
      rsvg_handle_new_from_data(reinterpret_cast<const guint8*>(svg.data()), svg.size(), &error),
      g_object_unref);
  double width = 0;
  double height = 0;
  if (!drawing || rsvg_handle_get_intrinsic_size_in_pixels(drawing.get(), &width, &height) == 0)
    return failure();

  constexpr double max_side = 32000;  // Cairo's limit
  const double zoom = std::min(2.0, max_side / std::max(width, height));
  const RsvgRectangle viewport{0, 0, zoom * width, zoom * height};
  const std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)> surface(
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(viewport.width),
                                 static_cast<int>(viewport.height)),
      cairo_surface_destroy);
  const std::unique_ptr<cairo_t, void (*)(cairo_t*)> canvas(cairo_create(surface.get()),
                                                            cairo_destroy);
  if (rsvg_handle_render_document(drawing.get(), canvas.get(), &viewport, &error) == 0)
    return failure();

  const auto append = [](void* file, const unsigned char* bytes, unsigned int count) {
    static_cast<std::string*>(file)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
  };
  const cairo_status_t status = cairo_surface_write_to_png_stream(surface.get(), append, &result);
  if (status != CAIRO_STATUS_SUCCESS) result = cairo_status_to_string(status);
  return status == CAIRO_STATUS_SUCCESS;
}
