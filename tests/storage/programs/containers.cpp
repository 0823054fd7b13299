#include <array>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

template <typename T>
void double_and_save(std::vector<T> values) {
#pragma opi kernel
  for (T& value : values) value *= 2;
  const std::string size = std::to_string(sizeof(T));
  if (!size.empty()) {
#pragma opi save("layer." + size : values) to(std::filesystem::path(size))
  }
}

struct Base {
  std::vector<std::array<int, 3>> corners = {{1, 2, 3}, {4, 5, 6}};
};

struct Shape : Base {
  void save() const {
#pragma opi save(corners) to("nested") async
  }
};

int main() {
  double_and_save<float>({1, 2, 3});
  double_and_save<double>({1, 2});
  Shape shape;
  shape.save();
  shape.corners.assign(2, {});
#pragma opi load("corners" : shape.corners) from("nested")
  std::printf("%d %d\n", shape.corners[0][2], shape.corners[1][2]);
}
