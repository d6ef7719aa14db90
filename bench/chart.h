#pragma once

#include <string>
#include <vector>

namespace gaussmith {

/// Curves on two logarithmic axes.
struct Chart {
  struct Point {
    double x;  ///< Above 0, as is y.
    double y;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
    bool joined = true;
    bool marked = true;
  };

  std::string id;
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;  ///< With at least one point among them.
};

/// An <svg> element that can also stand alone as a file.
std::string chart_svg(const Chart& chart);

}  // namespace gaussmith
