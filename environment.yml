# For systems other than Debian and Ubuntu:
#   conda env create -f environment.yml && conda activate paracc && make demo
# To run on a GPU, add cuda-nvcc unless the machine has a CUDA toolkit.
name: paracc
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - c-compiler
  - cxx-compiler
  - make
  - cmake >=3.22
  - ninja
  - pkg-config
  - ccache
  - antlr 4.13.*
  - antlr-cpp-runtime 4.13.*
  - isl
  - gmp
  - fmt >=9
  - cli11
  - nlohmann_json
  - xxhash
  - dlpack
  - libboost-devel
  - clangxx 19.*
  - clangdev 19.*
  - llvmdev 19.*
  # To test
  - catch2 2.13.*
  - python >=3.10
  - numpy
  - pip
  - pytest
  - valgrind
  # To lint
  - git
  - clang-format 19.*
  - clang-tools 19.*
  - mypy
  - flake8
