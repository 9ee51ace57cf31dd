// A temporary folder for the tests of files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "support/catch.hpp"

namespace test {

class Folder {
 public:
  Folder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  ~Folder() { std::filesystem::remove_all(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  auto file_count() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  std::string read(const std::string& name) const {
    std::string bytes(std::filesystem::file_size(*this / name), '\0');
    std::ifstream(*this / name, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
};

}  // namespace test
