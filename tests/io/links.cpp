// Saves through symbolic links, and a header too long to read.
#include "io/folder.hpp"
#include "support/views.hpp"
#include "weft/io.hpp"

namespace fs = std::filesystem;
using Vector = weft::View<double*>;

TEST_CASE("a save follows a chain of links, also to a file that is not there yet") {
  const test::Folder folder;
  fs::create_directory(folder / "scratch");
  fs::create_symlink(folder / "scratch/second", folder / "first");
  fs::create_symlink("../third", folder / "scratch/second");
  fs::create_symlink("scratch/u.npy", folder / "third");
  for (const double value : {1.0, 2.0}) {
    weft::save_npy(folder / "first", test::view_of<double>({value}));
    CHECK(test::elements(weft::load_npy<Vector>(folder / "scratch/u.npy")) == std::vector{value});
    for (const char* link : {"first", "scratch/second", "third"}) CHECK(fs::is_symlink(folder / link));
  }
}

TEST_CASE("a save through a link that leads nowhere throws, and keeps the link") {
  const test::Folder folder;
  fs::create_symlink("loop", folder / "loop");
  fs::create_symlink("missing/u.npy", folder / "lost");
  CHECK_THROWS_WITH(weft::save_npy(folder / "loop", Vector("u", 1)), ContainsSubstring("symbolic links"));
  CHECK_THROWS_WITH(weft::save_npy(folder / "lost", Vector("u", 1)), ContainsSubstring("No such file"));
  CHECK((fs::is_symlink(folder / "loop") && fs::is_symlink(folder / "lost") && folder.file_count() == 2));
}

TEST_CASE("a header of gigabytes is refused without being read") {
  const test::Folder folder;
  const std::string path = folder.write("u.npy", "\x93NUMPY" + std::string{2, 0, 0, 0, 0, '\xc0'});
  fs::resize_file(path, std::uintmax_t{13} << 28);  // a hole, which takes no room
  CHECK_THROWS_WITH(weft::load_npy<Vector>(path), ContainsSubstring("claims 3221225472 bytes"));
}
