// Matrices on the device and the host, whose bytes all follow from one number.
#pragma once

#include "tests/storage/fixture.h"

class State {
 public:
  State(Fixture& fixture, int64_t number, int64_t rows = 50)
      : grid_bytes_(rows * 100 * sizeof(float)),
        flags_(fixture.on_device(std::string(7, '-'))),
        grid_(fixture.on_device(std::string(grid_bytes_, '-'))),
        matrices_{{{"flags", flags_, PARAC_UCHAR, 1, {7}},
                   {"grid", grid_, PARAC_FLOAT, 2, {rows, 100}},
                   {"empty", nullptr, PARAC_HALF, 2, {0, 3}},
                   {"step", &step_, PARAC_LONG, 0, {}}}} {
    become(number);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void become(int64_t number) {
    step_ = number;
    noise(7, number).copy(flags_, 7);
    noise(grid_bytes_, number).copy(grid_, grid_bytes_);
  }

  // -1 if it is a mixture.
  int64_t number() const {
    const bool is_whole = std::string_view(flags_, 7) == noise(7, step_) &&
                          std::string_view(grid_, grid_bytes_) == noise(grid_bytes_, step_);
    return is_whole ? step_ : -1;
  }

  parac_status save(const std::string& file, const parac_storage_options* options = nullptr) const {
    return parac_storage_save(file.c_str(), matrices_.data(), matrices_.size(), options);
  }
  parac_status start_save(const std::string& file, const parac_storage_options* options,
                          parac_storage_job** job) const {
    return parac_storage_save_async(file.c_str(), matrices_.data(), matrices_.size(), options, job);
  }
  parac_status load(const std::string& file, const parac_storage_options* options = nullptr) {
    return parac_storage_load(file.c_str(), matrices_.data(), matrices_.size(), options);
  }

  parac_matrix& grid() { return matrices_[1]; }

 private:
  size_t grid_bytes_;
  char* flags_;
  char* grid_;
  int64_t step_ = 0;
  std::array<parac_matrix, 4> matrices_;
};
