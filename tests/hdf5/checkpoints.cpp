// save_hdf5 and load_hdf5: against h5py, and on files that are damaged or cannot be written.
#include <sys/resource.h>

#include <complex>
#include <thread>

#include "hdf5/arrays.hpp"
#include "support/child.hpp"
#include "weft/graph.hpp"

namespace hdf5_test {
namespace {

#ifdef WEFT_JUDGE
template <class T>
void exchange(const std::string& path, const std::string& type, std::vector<weft::Hdf5Source>& saved) {
  weft::View<T**> view;
  for (const char* form : {"plain", "big_endian", "compressed"}) {
    CAPTURE(type, form);
    view = weft::load_hdf5<weft::View<T**>>(path, type + "/" + form);
    CHECK((view.extent(0) == 3 && view.extent(1) == 5 && is_numbered(view)));
  }
  saved.emplace_back("types/" + type, view);
}

TEST_CASE("weft and h5py read each other's files") {
  const Folder folder;
  REQUIRE(judge_does("write", folder));
  const std::string path = folder / "h5py.h5";
  std::vector<weft::Hdf5Source> saved;
  exchange<bool>(path, "bool", saved);
  exchange<std::int8_t>(path, "int8", saved);
  exchange<std::uint16_t>(path, "uint16", saved);
  exchange<int>(path, "int32", saved);
  exchange<std::uint64_t>(path, "uint64", saved);
  exchange<weft::half>(path, "float16", saved);
  exchange<float>(path, "float32", saved);
  exchange<double>(path, "float64", saved);
  exchange<weft::complex<float>>(path, "complex64", saved);
  exchange<std::complex<double>>(path, "complex128", saved);

  int step = 0;
  double time = 0;
  double whole = 0;
  bool flag = false;
  weft::complex<double> z;
  std::string note;
  std::string fixed;
  std::string units;
  weft::View<double> scalar;
  Matrix empty;
  Vector attribute;
  weft::View<weft::complex<double>*> parts;
  weft::load_hdf5(path, {{"step", step},
                         {"run/time", time},
                         {"step", whole},
                         {"flag", flag},
                         {"z", z},
                         {"/température ☃", note},
                         {"fixed", fixed},
                         {"empty/units", units},
                         {"run/time", scalar},
                         {"empty", empty},
                         {"list", attribute},
                         {"parts", parts}});
  CHECK((step == 12 && time == 0.1 && whole == 12 && flag && z == weft::complex<double>(1, -2)));
  CHECK((note == "naïve\n<text>" && fixed == "abc" && units == "m/s"));
  CHECK(
      (test::element(scalar) == 0.1 && empty.is_allocated() && empty.extent(0) == 0 && empty.extent(1) == 4));
  CHECK((attribute.size() == 4 && is_numbered(attribute) && parts.size() == 4 && is_numbered(parts)));
  CHECK(weft::load_hdf5<int>(path, "enum") == 7);
  CHECK(weft::load_hdf5<int>(path, "link") == 12);

  CHECK_THROWS_WITH(weft::load_hdf5<int>(path, "dangling"),
                    ContainsSubstring(R"(a link "dangling" whose target)"));
  CHECK_THROWS_WITH(weft::load_hdf5<int>(path, "outside"),
                    ContainsSubstring(R"(a link "outside" whose target)"));
  CHECK_THROWS_WITH(weft::load_hdf5<Vector>(path, "lzf"), ContainsSubstring(R"(filter 32000 "lzf")"));
  CHECK_THROWS_WITH(weft::load_hdf5<Vector>(path, "records"), ContainsSubstring("holds records"));
  CHECK_THROWS_WITH(weft::load_hdf5<double>(path, "nothing"), ContainsSubstring("has no value"));
  CHECK_THROWS_WITH(weft::load_hdf5<Vector>(path, "rank9"), ContainsSubstring("has rank 9"));
  CHECK_THROWS_WITH(weft::load_hdf5<Matrix>(path, "vast"), ContainsSubstring("overflows"));
  CHECK_THROWS_WITH(weft::load_hdf5<Vector>(path, "rotten"),
                    ContainsSubstring(R"("rotten" that cannot be read)"));
  CHECK_THROWS_WITH(weft::load_hdf5<int>(folder / "later.h5", "x"), ContainsSubstring("has version 2"));

  const weft::View<double***, weft::LayoutRight> block("block", 3, 4, 6);
  saved.insert(saved.end(), {{"left", numbered(weft::View<double**, weft::LayoutLeft>("left", 3, 5))},
                             {"strided", numbered(weft::subview(block, weft::ALL, 1, weft::pair(1, 6)))},
                             {"empty", empty},
                             {"scalar", scalar},
                             {"a/b/step", step},
                             {"flag", flag},
                             {"z", z},
                             {"température ☃", note},
                             {"blank", ""}});
  weft::save_hdf5(folder / "weft.h5", saved);
  CHECK(judge_does("read", folder));
}
#endif

TEST_CASE("a checkpoint loads into any layout and leaves gaps alone") {
  const Folder folder;
  const std::string path = folder / "a.h5";
  weft::save_hdf5(path, {{"g/a", numbered(Matrix("a", 2, 3))}, {"b", "text"}});
  const Matrix block("block", 4, 4);
  const auto inner = weft::subview(block, weft::pair(1, 3), weft::pair(1, 4));
  weft::load_hdf5(path, {{"g/a", inner}});
  CHECK(is_numbered(inner));
  CHECK(test::elements(weft::subview(block, 1, weft::ALL)) == std::vector<double>{0, 1, 4, 7});
  const auto fixed = weft::load_hdf5<weft::View<const double* [3], weft::LayoutLeft>>(path, "g/a");
  CHECK((is_numbered(fixed) && fixed.extent(0) == 2 && fixed.label() == "g/a"));
  CHECK(weft::list_hdf5(path) == std::vector<std::string>{"b", "g/a"});
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a load that fails names the cause and changes no target") {
  const Folder folder;
  const std::string path = folder / "a.h5";
  weft::save_hdf5(path,
                  {{"x", numbered(Vector("x", 2))}, {"g/a", Matrix("a", 2, 3)}, {"n", -300}, {"t", 0.1}});
  const Vector x("x", 2);
  Vector fresh;
  int n = 5;
  const auto error_of = [&](const char* name, auto target) -> std::string {
    try {
      weft::load_hdf5(path, {{"x", x}, {"x", fresh}, {"n", n}, {name, target}});
    } catch (const weft::Error& error) {
      return error.what();
    }
    return "";
  };
  const std::string start = "load_hdf5: \"" + path + "\" has ";
  CHECK(error_of("y", n) == start + R"(no entry "y"; it has "g/a", "n", "t", "x")");
  CHECK(error_of("g/a", Matrix("b", 3, 2)) == start + R"(an entry "g/a" that is 2×3, but View "b" is 3×2)");
  CHECK_THAT(error_of("g/a", weft::View<float**>()),
             ContainsSubstring("holds float64, but the view holds float32"));
  CHECK_THAT(error_of("g/a", x), ContainsSubstring("has rank 2 (2×3), but the view has rank 1"));
  CHECK_THAT(error_of("g/a", weft::View<double* [4]>()), ContainsSubstring("fixes dimension 1 at 4"));
  CHECK_THAT(error_of("g", x), ContainsSubstring("has a group"));
  CHECK_THAT(error_of("x/y/z", x), ContainsSubstring("has no entry"));
  CHECK_THAT(error_of("x", 0.0), ContainsSubstring("a variable holds one value"));
  CHECK_THAT(error_of("t", n), ContainsSubstring("holds float64, but the variable holds int32"));
  CHECK_THAT(error_of("t", 0.0F),
             ContainsSubstring("is 0.1, which a variable of float32 cannot hold exactly"));
  CHECK_THAT(error_of("n", 0U), ContainsSubstring("is -300, which a variable of uint32 cannot"));
  CHECK_THAT(error_of("n", std::string()), ContainsSubstring("the variable holds text"));
  CHECK((test::elements(x) == std::vector<double>{0, 0} && !fresh.is_allocated() && n == 5));
}

TEST_CASE("a save that is refused leaves the old file") {
  const Folder folder;
  const std::string path = folder.write("a.h5", "old");
  CHECK_THROWS_WITH(weft::save_hdf5(path, {{"a", 1}, {"/a", 2}}),
                    ContainsSubstring(R"(two entries named "a")"));
  CHECK_THROWS_WITH(weft::save_hdf5(path, {{"a/b", 1}, {"a", 2}}), ContainsSubstring(R"(a group named "a")"));
  for (const std::string& name :
       {std::string(), std::string("a//b"), std::string("a/"), std::string("."), std::string("a\0b", 3)})
    CHECK_THROWS_WITH(weft::save_hdf5(path, {{name, 1}}), ContainsSubstring("cannot hold the name"));
  CHECK_THROWS_WITH(weft::save_hdf5(path, {{"a", std::string("a\0b", 3)}}),
                    ContainsSubstring("null character"));
  CHECK_THROWS_WITH(weft::save_hdf5(path, {{"a", weft::View<double>()}}),
                    ContainsSubstring("refers to no memory"));
  CHECK_THROWS_WITH(weft::save_hdf5(folder / "no/a.h5", {{"a", 1}}), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(weft::record([&] { weft::save_hdf5(path, {{"a", 1}}); }),
                    ContainsSubstring("being recorded"));
  CHECK((folder.read("a.h5") == "old" && folder.file_count() == 1));
}

TEST_CASE("threads save the same data as the same bytes") {
  const Folder folder;
  const Vector x = numbered(Vector("x", 100));
  const auto save = [&](const char* name) {
    for (int k = 0; k < 20; ++k) weft::save_hdf5(folder / name, {{"g/x", x}, {"k", k}});
  };
  std::thread other(save, "a.h5");
  save("b.h5");
  other.join();
  CHECK(folder.read("a.h5") == folder.read("b.h5"));
  CHECK(weft::load_hdf5<int>(folder / "a.h5", "k") == 19);
}

TEST_CASE("meet full disks and damaged files", "[.]") {
  const Folder folder;
  const std::string path = folder / "a.h5";
  const Vector x = numbered(Vector("x", 1000));
  weft::save_hdf5(path, {{"g/x", x}, {"step", 1}});
  const std::string whole = folder.read("a.h5");

  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  rlimit old{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &old) == 0);
  for (const std::size_t room :
       {std::size_t{0}, std::size_t{40}, std::size_t{1000}, whole.size() / 2, whole.size() - 1}) {
    const rlimit limit{room, old.rlim_max};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK_THROWS_WITH(weft::save_hdf5(path, {{"g/x", x}, {"step", 2}}),
                      ContainsSubstring("cannot be written: File too large"));
    CHECK_THROWS_WITH(weft::save_vtk(folder / "a.vtkhdf", weft::VtkParticles{x}),
                      ContainsSubstring("File too large"));
    REQUIRE(setrlimit(RLIMIT_FSIZE, &old) == 0);
    CHECK((folder.read("a.h5") == whole && folder.file_count() == 1));
  }

  for (std::size_t size = 0; size < whole.size(); size += 1 + size / 4) {
    CAPTURE(size);
    CHECK_THROWS_WITH(weft::load_hdf5<Vector>(folder.write("cut.h5", whole.substr(0, size)), "g/x"),
                      ContainsSubstring("is truncated"));
  }
  CHECK_THROWS_WITH(weft::list_hdf5(folder.write("text.h5", std::string(999, 'x'))),
                    ContainsSubstring("is not an HDF5 file"));
  CHECK_THROWS_WITH(weft::list_hdf5(folder / "none.h5"), ContainsSubstring("No such file"));
  CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
  weft::save_hdf5(path, {{"step", 3}});
  CHECK(weft::load_hdf5<int>(path, "step") == 3);
}

TEST_CASE("after full disks and damaged files a program has printed nothing and exits cleanly", "[child]") {
  const test::Child child = test::run_child("meet full disks and damaged files");
  INFO(child.output);
  CHECK(child.passed());
  CHECK(child.output.find("HDF5") == std::string::npos);
}

// HDF5 1.10 leaks the damaged header, and says so when the program exits.
TEST_CASE("meet a flipped bit", "[.]") {
  const Folder folder;
  weft::save_hdf5(folder / "a.h5", {{"step", 1}});
  std::string bytes = folder.read("a.h5");
  bytes[bytes.rfind("OHDR") + 12] ^= 1;
  CHECK_THROWS_WITH(weft::load_hdf5<int>(folder.write("a.h5", bytes), "step"), ContainsSubstring("checksum"));
}

TEST_CASE("a flipped bit in a dataset's header is an error", "[child]") {
  CHECK(test::run_child("meet a flipped bit").passed());
}

}  // namespace
}  // namespace hdf5_test
