// Inputs for the operators under test, and their results as plain loops give them. The inputs are
// -1, 0 and 1, whose sums are exact in any order and in any of the element types.
#pragma once

#include <cmath>
#include <random>

#include "cases.hpp"

namespace gantry_test {

inline std::size_t count(int number) { return static_cast<std::size_t>(number); }

inline numbers signs(int length) {
  static std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): runs must repeat
  numbers made(count(length));
  for (double& each : made) each = static_cast<double>(random() % 3) - 1;
  return made;
}

/// An output, which starts with a value that no result has throughout.
inline buffer_case output(const std::string& name, element type, const numbers& expected) {
  return {name, type, numbers(expected.size(), 0.5), expected};
}

/// `a` is m rows of k, and `b` n rows of k. The result is m rows of `finish(sum, row, column)`.
template <class Finish>
numbers product(const double* a, const double* b, int m, int n, int k, const Finish& finish) {
  numbers made;
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      double sum = 0;
      for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[column * k + i];
      made.push_back(finish(sum, count(row), count(column)));
    }
  }
  return made;
}

inline numbers product(const double* a, const double* b, int m, int n, int k) {
  return product(a, b, m, n, k, [](double sum, std::size_t, std::size_t) { return sum; });
}

/// Three groups of which the second is empty. Buffers 0 to 2 are the tables of A, B and D, and the
/// caller may add others at the end.
struct grouped_problem {
  static constexpr int groups = 3, n = 64, k = 64;
  static constexpr int rows[groups] = {72, 0, 40};
  std::vector<buffer_case> buffers = {{"A", element::address, {3, 6, 6}},
                                      {"B", element::address, {4, 7, 7}},
                                      {"D", element::address, {5, 8, 8}}};
  numbers sizes = {72, n, k, 0, n, k, 40, n, k};

  explicit grouped_problem(element type) {
    for (const int m : {rows[0], rows[2]}) {
      const numbers a = signs(m * k), b = signs(n * k);
      buffers.push_back({"", type, a});
      buffers.push_back({"", type, b});
      buffers.push_back(output("", type, product(a.data(), b.data(), m, n, k)));
    }
  }
};

enum class pass { forward, data_gradient, weight_gradient };

/// With channels last, filters of 3 on each axis, a padding of 1 and a stride of 1. So the result
/// has the extents of the image. A depth of 1 makes it two-dimensional.
struct convolution_problem {
  static constexpr int images = 2, height = 5, width = 6, channels = 16, filters = 32;
  int depth;
  std::vector<buffer_case> buffers;  ///< A, B and D

  convolution_problem(pass kind, element type, int image_depth) : depth(image_depth) {
    const int taps = depth == 1 ? 9 : 27, points = depth * height * width;
    numbers image = signs(images * points * channels), filter = signs(filters * taps * channels),
            result = signs(images * points * filters);
    numbers& made = kind == pass::forward ? result : kind == pass::data_gradient ? image : filter;
    made.assign(made.size(), 0);
    for (int pair = 0; pair < images * points * taps; ++pair) {
      const int at = pair / taps, tap = pair % taps, from = source_of(at, tap);
      for (int both = 0; from >= 0 && both < filters * channels; ++both) {
        double& pixel = image[count(from * channels + both % channels)];
        double& weight = filter[count((both / channels * taps + tap) * channels + both % channels)];
        double& sum = result[count(at * filters + both / channels)];
        if (kind == pass::forward) sum += pixel * weight;
        if (kind == pass::data_gradient) pixel += sum * weight;
        if (kind == pass::weight_gradient) weight += sum * pixel;
      }
    }
    buffers = {{"A", type, kind == pass::forward ? image : result},
               {"B", type, kind == pass::weight_gradient ? image : filter},
               output("D", type, made)};
  }

 private:
  /// The point of the images that a tap reads for a point of the result; -1 in the padding.
  int source_of(int at, int tap) const {
    const int points = depth * height * width;
    const int z = at % points / (height * width) + (depth == 1 ? 0 : tap / 9 - 1);
    const int y = at / width % height + tap / 3 % 3 - 1, x = at % width + tap % 3 - 1;
    if (z < 0 || z >= depth || y < 0 || y >= height || x < 0 || x >= width) return -1;
    return at / points * points + (z * height + y) * width + x;
  }
};

}  // namespace gantry_test
