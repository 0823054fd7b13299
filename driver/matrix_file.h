// The file that an argument names: FILE.npy, or FILE.safetensors:TENSOR.
#pragma once

#include "driver/files.h"
#include "driver/matrix.h"

namespace paracc::driver {

struct MatrixFile {
  fs::path path;
  std::optional<std::string> tensor;  // none for a .npy file

  // A safetensors file with no tensor after it gives the one that has the parameter's name.
  static MatrixFile named(const std::string& word, const std::string& parameter);

  std::string word() const { return path.string() + (tensor ? ":" + *tensor : ""); }
  // Throws NpyError, or else refuses.
  Matrix read() const;
};

}  // namespace paracc::driver
