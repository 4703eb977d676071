// Stands in for libFuzzer in the ordinary build: runs a target on each file in a folder.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/fuzz/harness/target.hpp"

int main(int argc, char** argv) {
  using namespace troupe::fuzz;
  require(argc == 2 && !std::filesystem::is_empty(argv[1]), "the argument is a folder of inputs");
  for (const auto& file : std::filesystem::directory_iterator(argv[1])) {
    std::cerr << file.path().string() << '\n';
    std::ostringstream input;
    input << std::ifstream(file.path(), std::ios::binary).rdbuf();
    exercise(input.str());
  }
}
