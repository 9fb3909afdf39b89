// Writes a Document as an HTML page. page.css styles it, and page.js filters its rows and cards.
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/pictures/thumbnails.hpp"
#include "reports/assets/assets.hpp"
#include "reports/plot/charts.hpp"
#include "reports/plot/flame.hpp"
#include "reports/writers/html_tables.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

Markup html_of(const Blocks& blocks);

Markup div_unless_empty(const char* css_class, const Markup& body) {
  return body.empty() ? body : markup(R"(<div class="{}">{}</div>)", css_class, body);
}

std::string section_id(const Group& section) {
  std::string id = lower_case(section.title);
  std::ranges::replace(id, ' ', '-');
  return id;
}

Markup html_of(const Heading& heading) { return markup("<h3>{}</h3>", heading.text); }
Markup html_of(const Paragraph& paragraph) {
  return markup(R"(<p class="explanation">{}</p>)", paragraph.text);
}
Markup html_of(const Table& table) { return html_table(table); }
Markup html_of(const SpeedupTable& speedups) { return html_table(speedups); }

Markup html_of(const Code& code) {
  if (code.text.empty()) return {};
  return markup("<pre{}>{}</pre>", code.is_command ? markup(R"( class="command")") : Markup(),
                code.text);
}

Markup html_of(const List& list) {
  Markup body;
  for (const std::string& item : list.items) body += markup("<li>{}</li>\n", item);
  return body.empty()
             ? body
             : markup(R"(<ul class="{}">{}</ul>)", list.cautions ? "cautions" : "notes", body);
}

Markup html_of(const Conclusion& conclusion) {
  const std::optional<Speedup>& speedup = conclusion.speedup;
  Markup figure;
  if (!conclusion.variant.empty())
    figure = markup(R"(<span class="who">{}</span>)", shortened(conclusion.variant, 48));
  figure +=
      speedup
          ? markup(R"(<b>{}</b> <span class="interval">{}</span> <span class="badge">{}</span>)",
                   ratio_text(speedup->value),
                   speedup->interval ? interval_text(*speedup) : "no interval",
                   conclusion.css_class)
          : markup("<b>{}</b>", conclusion.figure);
  if (!conclusion.quality.empty()) {
    figure += markup(
        R"(<a class="interval" href="#pictures" title="The lowest PSNR of its pictures, against the exact ones">{}</a>)",
        conclusion.quality);
  }
  Markup lines = markup("<p>{}</p>", conclusion.sentence);
  if (!conclusion.detail.empty()) lines += markup("<p>{}</p>", conclusion.detail);
  if (!conclusion.target.empty())
    lines += markup(R"(<p class="target {}">{}</p>)", conclusion.target_met ? "faster" : "failed",
                    conclusion.target);
  return markup(R"(<div class="answer {}">{}{}</div>)", conclusion.css_class,
                div_unless_empty("figure", figure), lines);
}

Markup html_of(const Failures& failures) {
  constexpr std::size_t max_unfolded = 5;
  std::size_t count = 0;
  Markup first;
  Markup rest;
  for (const Failures::Entry& failure : failures.entries) {
    (count++ < max_unfolded ? first : rest) +=
        markup(R"(<li><span class="badge">{}</span> <b>{}</b>: {}{}{}</li>)",
               name_of(failure.status), failure.subject, failure.message,
               failure.debug_command.empty()
                   ? Markup()
                   : markup("<details><summary>To repeat it</summary><pre>{}</pre></details>",
                            failure.debug_command),
               failure.log.empty()
                   ? Markup()
                   : markup("<details><summary>Its last output</summary><pre>{}</pre></details>",
                            failure.log));
  }
  if (count == 0) return {};
  return markup(R"(<div class="failures failed"><h2>{}</h2><ul>{}</ul>{}</div>)",
                count_of(failures.count, "failure"), first,
                rest.empty() ? rest
                             : markup("<details><summary>{} more</summary><ul>{}</ul></details>",
                                      count - max_unfolded, rest));
}

Markup html_of(const DefinitionList& definitions) {
  Markup terms;
  const std::string* previous = nullptr;
  for (const auto& [name, text] : definitions.entries) {
    terms += markup("<dt>{}</dt><dd>{}</dd>\n",
                    previous != nullptr && *previous == name ? "" : name, text);
    previous = &name;
  }
  return markup("<dl>{}</dl>", terms);
}

Markup html_of(const Legend& legend) {
  Markup body;
  std::size_t colour = legend.first_colour;
  for (const std::string& name : legend.names)
    body +=
        markup(R"(<span class="key"><i class="{}"></i>{}</span>)", colour_class(colour++), name);
  return div_unless_empty("keys", body);
}

Markup html_of(const Charts& charts) {
  Markup body = charts.distributions.empty() ? Markup() : plot::draw(charts.distributions);
  for (const Chart& chart : charts.charts) body += plot::draw(chart);
  return div_unless_empty("charts", body);
}

Markup html_of(const FlameGraph& graph) { return plot::draw_flame_graph(graph.root); }

std::string data_uri(const std::string& png) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string encoded(Base64(png.data()), Base64(png.data() + png.size()));
  return "data:image/png;base64," + encoded.append((3 - png.size() % 3) % 3, '=');
}

Markup figure_element(const Pictures::Png& png) {
  return markup(
      R"(<figure><img alt="{0}" src="{1}"{2}><figcaption>{0}</figcaption></figure>)", png.caption,
      data_uri(png.bytes),
      png.full_size.empty() ? Markup() : markup(R"( data-full="{}")", data_uri(png.full_size)));
}

Markup html_of(const Pictures& pictures) {
  Markup body;
  for (const std::vector<Pictures::Png>& group : pictures.groups) {
    Markup figures;
    for (const Pictures::Png& png : group) figures += figure_element(png);
    body += markup("<div>{}</div>", figures);
  }
  return div_unless_empty("pictures", body);
}

Markup html_of(const ColourScale& /*scale*/) {
  std::string gradient;
  for (const auto& [red, green, blue] : pictures::difference_colours)
    gradient += fmt::format(",rgb({} {} {})", red, green, blue);
  return markup(
      R"html(<div class="keys"><span>Difference, as a share of the range: 0.01% <span class="ramp" style="background:linear-gradient(90deg{})"></span> 100%</span></div>)html",
      gradient);
}

Markup html_of(const Group& group) {
  const Markup body = html_of(group.blocks);
  if (body.empty()) return {};
  const char* open = group.open ? " open" : "";
  switch (group.frame) {
    case Group::Frame::section:
      return markup("<section id=\"{}\"><h2>{}</h2><p class=\"explanation\">{}</p>\n{}</section>\n",
                    section_id(group), group.title, group.explanation, body);
    case Group::Frame::aside:
      return markup(R"(<details class="aside"{}><summary>{}</summary>{}</details>)", open,
                    group.title, body);
    case Group::Frame::card:
      return markup("<details class=\"card\"{}><summary>{}</summary>{}</details>\n", open,
                    group.title, body);
    case Group::Frame::conclusions: return div_unless_empty("answers", body);
    case Group::Frame::cards: return div_unless_empty("cards", body);
    case Group::Frame::panel: break;
  }
  return div_unless_empty("card", body);
}

Markup html_of(const Block& block) {
  if ((block.media & html) == 0) return {};
  return std::visit([](const auto& content) { return html_of(content); }, block.content);
}

Markup html_of(const Blocks& blocks) {
  Markup body;
  for (const Block& block : blocks) body += html_of(block);
  return body;
}

}  // namespace

std::string write_html(const Document& document) {
  Markup header;
  Markup navigation;
  Markup sections;
  for (const Block& block : document.blocks) {
    const Markup part = html_of(block);
    const auto* group = std::get_if<Group>(&block.content);
    const bool is_section = group != nullptr && group->frame == Group::Frame::section;
    (is_section ? sections : header) += part;
    if (is_section && !part.empty())
      navigation += markup(R"(<a href="#{}">{}</a>)", section_id(*group), group->title);
  }
  const auto asset = [](std::string_view source) { return Markup::trusted(std::string(source)); };
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
{1}{2}</style>
</head>
<body>
<main>
<header>{9}<h1>{0}</h1><p class="explanation">{3}</p>
{4}</header>
<nav><div>{5}</div><input type="search" id="filter" placeholder="Filter rows" aria-label="Filter the tables and cards" hidden></nav>
{6}<footer>decodebench {7}</footer>
</main>
<script>
{8}</script>
</body>
</html>
)",
                document.title, asset(assets::plot_css), asset(assets::page_css), document.subtitle,
                header, navigation, sections, version(), asset(assets::page_js),
                document.parent.link.empty()
                    ? Markup()
                    : markup(R"(<p class="explanation"><a href="{}">{}</a></p>)",
                             document.parent.link, document.parent.text))
      .source();
}

}  // namespace decodebench::reports
