#include "bench/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "recipes/report/markup.h"

namespace gaussmith {
namespace {

constexpr int kChartWidth = 600;
constexpr int kChartHeight = 320;
constexpr int kPlotLeft = 56;
constexpr int kPlotRight = 420;
constexpr int kPlotTop = 34;
constexpr int kPlotBottom = 276;
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array kSeriesColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                    "#e69f00", "#56b4e9", "#000000"};

class LogAxis {
 public:
  LogAxis(const Chart& chart, double Chart::Point::*coordinate, double from, double to)
      : from_(from), to_(to) {
    for (const Chart::Series& series : chart.series) {
      for (const Chart::Point& point : series.points) {
        least_ = std::min(least_, point.*coordinate / 1.3);
        most_ = std::max(most_, point.*coordinate * 1.3);
      }
    }
  }

  double place(double value) const {
    return std::lerp(from_, to_, std::log(value / least_) / std::log(most_ / least_));
  }

  std::vector<double> ticks() const {
    std::vector steps{1, 2, 5};
    if (most_ / least_ > 300) steps = {1};
    if (most_ / least_ < 10) steps = {1, 2, 3, 4, 6, 8};
    std::vector<double> values;
    for (int power = std::floor(std::log10(least_)); std::pow(10, power) < most_; ++power) {
      for (const int step : steps) {
        const double value = step * std::pow(10, power);
        if (value >= least_ && value <= most_) values.push_back(value);
      }
    }
    return values;
  }

 private:
  double from_;
  double to_;
  double least_ = INFINITY;
  double most_ = 0;
};

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" {}>{}</text>\n", x, y, attributes, html_text(text));
}

std::string svg_grid(const LogAxis& across, const LogAxis& up) {
  std::string lines;
  std::string labels;
  for (const double tick : across.ticks()) {
    lines += fmt::format("M{:.0f} {}V{}", across.place(tick), kPlotTop, kPlotBottom);
    labels +=
        svg_text(across.place(tick), kPlotBottom + 16, R"(text-anchor="middle")", fmt::format("{:g}", tick));
  }
  for (const double tick : up.ticks()) {
    lines += fmt::format("M{} {:.0f}H{}", kPlotLeft, up.place(tick), kPlotRight);
    labels += svg_text(kPlotLeft - 6, up.place(tick) + 4, R"(text-anchor="end")", fmt::format("{:g}", tick));
  }
  return fmt::format("<path d=\"{}\" stroke=\"#ddd\"/>\n{}", lines, labels);
}

std::string svg_series(const Chart::Series& series, int index, const LogAxis& across, const LogAxis& up) {
  const auto colour = kSeriesColours[index % kSeriesColours.size()];
  const int legend = kPlotTop + 6 + 16 * index;
  std::string line = series.joined ? fmt::format("M{} {}h16M", kPlotRight + 12, legend) : "";
  std::string marks;
  const auto mark = [&](double x, double y) {
    if (series.marked) marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", x, y);
  };
  mark(kPlotRight + 20, legend);
  for (const auto& [x, y] : series.points) {
    if (series.joined) line += fmt::format("{:.1f} {:.1f} ", across.place(x), up.place(y));
    mark(across.place(x), up.place(y));
  }
  return fmt::format(
      "<g fill=\"{0}\"><path d=\"{1}\" fill=\"none\" stroke=\"{0}\" stroke-width=\"1.5\" "
      "stroke-dasharray=\"{2}\"/>{3}</g>\n{4}",
      colour, line, index < kSeriesColours.size() ? "none" : "4 3", marks,
      svg_text(kPlotRight + 34, legend + 4, "", series.name));
}

}  // namespace

std::string chart_svg(const Chart& chart) {
  const LogAxis across(chart, &Chart::Point::x, kPlotLeft, kPlotRight);
  const LogAxis up(chart, &Chart::Point::y, kPlotBottom, kPlotTop);
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" id=\"{0}\" width=\"{1}\" height=\"{2}\" viewBox=\"0 0 {1} "
      "{2}\" "
      "role=\"img\" font-family=\"sans-serif\" font-size=\"12\">\n<title>{3}</title>\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
      html_text(chart.id), kChartWidth, kChartHeight, html_text(chart.title));
  svg += svg_text(kPlotLeft, 20, R"(font-weight="bold")", chart.title);
  svg += svg_text((kPlotLeft + kPlotRight) / 2.0, kChartHeight - 8, R"(text-anchor="middle")", chart.x_label);
  svg += svg_text(-(kPlotTop + kPlotBottom) / 2.0, 16,
                  R"svg(text-anchor="middle" transform="rotate(-90)")svg", chart.y_label);
  svg += svg_grid(across, up);
  for (int index = 0; index < std::ssize(chart.series); ++index) {
    svg += svg_series(chart.series[index], index, across, up);
  }
  return svg + "</svg>\n";
}

}  // namespace gaussmith
