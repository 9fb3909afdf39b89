// A document as a page. page.css styles it, and page.js filters its rows and cards.
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/pictures/thumbnails.hpp"
#include "reports/assets/assets.hpp"
#include "reports/plot/charts.hpp"
#include "reports/writers/html_tables.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

Markup html_of(const Blocks& blocks);

/// Nothing around nothing.
Markup within(const char* style, const Markup& body) {
  return body.empty() ? body : markup(R"(<div class="{}">{}</div>)", style, body);
}

std::string id_of(const Group& section) {
  std::string id = lower_case(section.title);
  std::ranges::replace(id, ' ', '-');
  return id;
}

Markup html_of(const Heading& heading) { return markup("<h3>{}</h3>", heading.text); }
Markup html_of(const Paragraph& paragraph) {
  return markup(R"(<p class="explanation">{}</p>)", paragraph.text);
}
Markup html_of(const Grid& grid) { return table_of(grid); }
Markup html_of(const Speedups& speedups) { return table_of(speedups); }

Markup html_of(const Code& code) {
  if (code.text.empty()) return {};
  return markup("<pre{}>{}</pre>", code.is_command ? markup(R"( class="command")") : Markup(),
                code.text);
}

Markup html_of(const List& list) {
  Markup all;
  for (const std::string& item : list.items) all += markup("<li>{}</li>\n", item);
  return all.empty()
             ? all
             : markup(R"(<ul class="{}">{}</ul>)", list.cautions ? "cautions" : "notes", all);
}

Markup html_of(const Answer& answer) {
  const std::optional<Speedup>& speedup = answer.speedup;
  Markup figure;
  if (!answer.variant.empty())
    figure = markup(R"(<span class="who">{}</span>)", shortened(answer.variant, 48));
  figure +=
      speedup
          ? markup(R"(<b>{}</b> <span class="interval">{}</span> <span class="badge">{}</span>)",
                   ratio_text(speedup->value),
                   speedup->interval ? interval_text(*speedup) : "no interval", answer.tone)
          : markup("<b>{}</b>", answer.figure);
  if (!answer.quality.empty()) {
    figure += markup(
        R"(<a class="interval" href="#pictures" title="The lowest PSNR of its pictures, against the exact ones">{}</a>)",
        answer.quality);
  }
  Markup lines = markup("<p>{}</p>", answer.sentence);
  if (!answer.detail.empty()) lines += markup("<p>{}</p>", answer.detail);
  if (!answer.target.empty())
    lines += markup(R"(<p class="target {}">{}</p>)", answer.target_met ? "faster" : "failed",
                    answer.target);
  return markup(R"(<div class="answer {}">{}{}</div>)", answer.tone, within("figure", figure),
                lines);
}

Markup html_of(const Failures& failures) {
  constexpr std::size_t most_in_view = 5;
  std::size_t count = 0;
  Markup first;
  Markup rest;
  for (const Speedups::Row& row : failures.rows) {
    if (!is_failure(row.status)) continue;
    (count++ < most_in_view ? first : rest) +=
        markup(R"(<li><span class="badge">{}</span> <b>{}</b> on <b>{}</b>: {}{}{}</li>)",
               name_of(row.status), row.variant, row.case_name, row.message,
               row.debug_command.empty()
                   ? Markup()
                   : markup("<details><summary>To repeat it</summary><pre>{}</pre></details>",
                            row.debug_command),
               row.log.empty()
                   ? Markup()
                   : markup("<details><summary>Its last output</summary><pre>{}</pre></details>",
                            row.log));
  }
  if (count == 0) return {};
  return markup(R"(<div class="failures failed"><h2>{}</h2><ul>{}</ul>{}</div>)",
                count_of(count, "failure"), first,
                rest.empty() ? rest
                             : markup("<details><summary>{} more</summary><ul>{}</ul></details>",
                                      count - most_in_view, rest));
}

Markup html_of(const Facts& facts) {
  Markup terms;
  const std::string* previous = nullptr;
  for (const auto& [name, text] : facts.named) {
    terms += markup("<dt>{}</dt><dd>{}</dd>\n",
                    previous != nullptr && *previous == name ? "" : name, text);
    previous = &name;
  }
  return markup("<dl>{}</dl>", terms);
}

Markup html_of(const Keys& keys) {
  Markup all;
  std::size_t colour = keys.first_colour;
  for (const std::string& name : keys.names)
    all += markup(R"(<span class="key"><i class="{}"></i>{}</span>)", colour_of(colour++), name);
  return within("keys", all);
}

Markup html_of(const Charts& charts) {
  Markup all = charts.distributions.empty() ? Markup() : plot::draw(charts.distributions);
  for (const Chart& chart : charts.charts) all += plot::draw(chart);
  return within("charts", all);
}

std::string address_of(const std::string& png) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string digits(Digits(png.data()), Digits(png.data() + png.size()));
  return "data:image/png;base64," + digits.append((3 - png.size() % 3) % 3, '=');
}

Markup figure_of(const Pictures::Png& png) {
  return markup(
      R"(<figure><img alt="{0}" src="{1}"{2}><figcaption>{0}</figcaption></figure>)", png.caption,
      address_of(png.bytes),
      png.full_size.empty() ? Markup() : markup(R"( data-full="{}")", address_of(png.full_size)));
}

Markup html_of(const Pictures& pictures) {
  Markup all;
  for (const std::vector<Pictures::Png>& group : pictures.groups) {
    Markup figures;
    for (const Pictures::Png& png : group) figures += figure_of(png);
    all += markup("<div>{}</div>", figures);
  }
  return within("pictures", all);
}

Markup html_of(const Ramp& /*ramp*/) {
  std::string ramp;
  for (const auto& [red, green, blue] : pictures::difference_colours)
    ramp += fmt::format(",rgb({} {} {})", red, green, blue);
  return markup(
      R"html(<div class="keys"><span>Difference, as a share of the range: 0.01% <span class="ramp" style="background:linear-gradient(90deg{})"></span> 100%</span></div>)html",
      ramp);
}

Markup html_of(const Group& group) {
  const Markup body = html_of(group.blocks);
  if (body.empty()) return {};
  const char* open = group.open ? " open" : "";
  switch (group.frame) {
    case Group::Frame::section:
      return markup("<section id=\"{}\"><h2>{}</h2><p class=\"explanation\">{}</p>\n{}</section>\n",
                    id_of(group), group.title, group.explanation, body);
    case Group::Frame::aside:
      return markup(R"(<details class="aside"{}><summary>{}</summary>{}</details>)", open,
                    group.title, body);
    case Group::Frame::card:
      return markup("<details class=\"card\"{}><summary>{}</summary>{}</details>\n", open,
                    group.title, body);
    case Group::Frame::answers: return within("answers", body);
    case Group::Frame::cards: return within("cards", body);
    case Group::Frame::panel: break;
  }
  return within("card", body);
}

Markup html_of(const Block& block) {
  if ((block.media & page) == 0) return {};
  return std::visit([](const auto& content) { return html_of(content); }, block.content);
}

Markup html_of(const Blocks& blocks) {
  Markup all;
  for (const Block& block : blocks) all += html_of(block);
  return all;
}

}  // namespace

std::string write_html(const Document& document) {
  Markup lead;
  Markup index;
  Markup sections;
  for (const Block& block : document.blocks) {
    const Markup part = html_of(block);
    const auto* group = std::get_if<Group>(&block.content);
    const bool is_section = group != nullptr && group->frame == Group::Frame::section;
    (is_section ? sections : lead) += part;
    if (is_section && !part.empty())
      index += markup(R"(<a href="#{}">{}</a>)", id_of(*group), group->title);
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
                lead, index, sections, version(), asset(assets::page_js),
                document.parent.link.empty()
                    ? Markup()
                    : markup(R"(<p class="explanation"><a href="{}">{}</a></p>)",
                             document.parent.link, document.parent.text))
      .source();
}

}  // namespace decodebench::reports
