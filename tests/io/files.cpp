// save_npy and load_npy: against NumPy itself, and on files that are damaged or cannot be written.
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "io/folder.hpp"
#include "support/views.hpp"
#include "weft/io.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
using weft::Index;
using Vector = weft::View<double*>;

namespace {

std::string file_with(const std::string& dictionary, std::size_t data_bytes = 0) {
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary +
         std::string(data_bytes, '\0');
}

#ifdef WEFT_NUMPY_JUDGE
// As in numpy_judge.py.
template <class T>
T value_at(Index p) {
  if constexpr (std::is_same_v<T, bool>) {
    return p % 3 == 0;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(3 * p + 1);
  } else {
    return T(static_cast<float>(3 * p + 1), static_cast<float>(-2 * p));
  }
}

// Loads each of NumPy's twelve files of one array, and saves the last for NumPy to check.
template <class Data, class Layout>
void exchange_in(const Folder& folder, const std::string& stem, const std::vector<Index>& extents,
                 const std::string& layout) {
  weft::View<Data, Layout> view;
  for (int form = 0; form < 12; ++form) {
    const std::string name = stem + "_" + "CF"[form % 2] + "LB"[form / 2 % 2] + "123"[form / 4] + ".npy";
    CAPTURE(name, layout);
    view = weft::load_npy<decltype(view)>(folder / name);
    const auto host = to_host(view);
    bool right = true;
    for (std::size_t r = 0; r < extents.size(); ++r) right = right && host.extent_int(r) == extents[r];
    for (std::size_t p = 0; right && p < host.size(); ++p) {
      std::size_t offset = 0;
      for (std::size_t r = extents.size(), rest = p; r-- > 0; rest /= host.extent(r))
        offset += rest % host.extent(r) * host.stride(r);
      right = host.data()[offset] == value_at<typename decltype(view)::value_type>(static_cast<Index>(p));
    }
    REQUIRE(right);
  }
  weft::save_npy(folder / (stem + "_" + layout + ".npy"), view);
}

template <class Data>
void exchange(const Folder& folder, const std::string& stem, const std::vector<Index>& extents) {
  exchange_in<Data, weft::LayoutLeft>(folder, stem, extents, "left");
  exchange_in<Data, weft::LayoutRight>(folder, stem, extents, "right");
  exchange_in<Data, weft::LayoutStride>(folder, stem, extents, "stride");
}

bool numpy_does(const std::string& verb, const Folder& folder) {
  // NOLINTNEXTLINE(bugprone-command-processor)
  return std::system((WEFT_NUMPY_JUDGE " " + verb + " '" + folder / "'").c_str()) == 0;
}
#endif

}  // namespace

#ifdef WEFT_NUMPY_JUDGE
TEST_CASE("weft and NumPy read each other's files in every order and version") {
  const Folder folder;
  REQUIRE(numpy_does("write", folder));
  exchange<double>(folder, "f8_", {});
  exchange<double*>(folder, "f8_7", {7});
  exchange<double*>(folder, "f8_0", {0});
  exchange<double**>(folder, "f8_3x5", {3, 5});
  exchange<double**>(folder, "f8_0x4", {0, 4});
  exchange<double***>(folder, "f8_2x3x4", {2, 3, 4});
  exchange<bool**>(folder, "b1_3x5", {3, 5});
  exchange<std::int8_t**>(folder, "i1_3x5", {3, 5});
  exchange<std::uint16_t**>(folder, "u2_3x5", {3, 5});
  exchange<int**>(folder, "i4_3x5", {3, 5});
  exchange<std::uint64_t**>(folder, "u8_3x5", {3, 5});
  exchange<float**>(folder, "f4_3x5", {3, 5});
  exchange<weft::complex<float>**>(folder, "c8_3x5", {3, 5});
  exchange<weft::complex<double>**>(folder, "c16_3x5", {3, 5});
  CHECK(numpy_does("check", folder));

  CHECK_THROWS_WITH(weft::load_npy<Vector>(folder / "records.npy"), ContainsSubstring("holds records"));
  CHECK_THROWS_WITH(weft::load_npy<Vector>(folder / "strings.npy"), ContainsSubstring("the type '<U2'"));
  CHECK_THROWS_WITH(weft::load_npy<Vector>(folder / "halves.npy"), ContainsSubstring("holds float16"));
  CHECK_THROWS_WITH(weft::load_npy<Vector>(folder / "archive.npz"), ContainsSubstring("zip archive"));
}
#endif

TEST_CASE("a block saves without its gaps and loads into another block") {
  const Folder folder;
  const auto all = view_of<double>({0, 1, 2, 3, 4, 5, 6, 7, 8});
  const weft::View<double**, weft::LayoutLeft> matrix(all.data(), 3, 3);
  weft::save_npy(folder / "a.npy", weft::subview(matrix, weft::pair(1, 3), weft::pair(1, 3)));
  weft::load_npy(folder / "a.npy", weft::subview(matrix, weft::pair(0, 2), weft::pair(0, 2)));
  CHECK(elements(all) == std::vector<double>{4, 5, 2, 7, 8, 5, 6, 7, 8});
  CHECK(to_host(weft::load_npy<weft::View<const double* [2]>>(folder / "a.npy"))(1, 0) == 5);
  CHECK_THROWS_WITH(weft::load_npy<weft::View<double* [3]>>(folder / "a.npy"),
                    ContainsSubstring("a.npy\" is 2×2, but the view's type fixes dimension 1 at 3"));
  CHECK_THROWS_WITH(weft::load_npy(folder / "a.npy", matrix),
                    ContainsSubstring("is 2×2, but View \"\" is 3×3"));
}

TEST_CASE("a file that does not fit is refused by name and cause") {
  const Folder folder;
  const auto refused = [&](const std::string& bytes, const std::string& cause) {
    const std::string path = folder.write("bad.npy", bytes);
    CHECK_THROWS_WITH(weft::load_npy<Vector>(path), ContainsSubstring(path) && ContainsSubstring(cause));
  };
  const auto with = [](const std::string& type, const std::string& shape) {
    return file_with("{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + "}", 16);
  };
  refused(with("<f4", "(2,)"), "holds float32, but the view holds float64");
  refused(with("<f8", "(1, 2)"), "has rank 2 (1×2), but the view has rank 1");
  refused(with("<f8", "(1000000000000,)"), "needs 8000000000000 bytes, but 16 follow");
  refused(with("<f8", "(4611686018427387904,)"), "overflows");
  refused(with("<f8", "(99999999999999999999,)"), "expected an extent");
  refused(with("<f8", "(-2,)"), "expected an extent");
  refused(with("|O", "(2,)"), "the type '|O'");
  refused(file_with("{'descr': '<f8', 'shape': (2,)}"), "'fortran_order' is missing");
  refused("1.0,2.0,3.0,4.0\n", "is not a .npy file");
  refused(std::string("\x93NUMPY\4\0\0\0\0\0", 12), "version 4.0");
  refused(std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), "needs 4294967307 bytes, but the file has 12");
  const std::string whole = with("<f8", "(2,)");
  for (std::size_t size = 0; size < whole.size(); ++size) refused(whole.substr(0, size), "is truncated");
  CHECK_THROWS_WITH(weft::load_npy<Vector>(folder / "none"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(weft::load_npy<Vector>(folder / ""), ContainsSubstring("not a regular file"));
}

TEST_CASE("a save that fails leaves the old file whole and nothing else") {
  const Folder folder;
  weft::save_npy(folder / "a.npy", view_of<double>({1, 2}));
  const std::string old = folder.read("a.npy");
  const Vector large("large", GENERATE(200, 100'000));  // the first fails only when it is flushed
  rlimit before{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
  const rlimit full_disk{1000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  setrlimit(RLIMIT_FSIZE, &full_disk);
  try {
    weft::save_npy(folder / "a.npy", large);
  } catch (const weft::Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  CHECK_THAT(message, ContainsSubstring("a.npy\" cannot be written: File too large"));
  CHECK(folder.read("a.npy") == old);
  CHECK(folder.file_count() == 1);
  CHECK_THROWS_WITH(weft::save_npy(folder / "none/a.npy", large), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(weft::save_npy(folder / "", large), ContainsSubstring("not a regular file"));
}

TEST_CASE("a save follows a link and keeps the permissions") {
  namespace fs = std::filesystem;
  const Folder folder;
  fs::create_symlink(folder.write("data.npy", "old"), folder / "link.npy");
  fs::permissions(folder / "data.npy", fs::perms{0640});
  weft::save_npy(folder / "link.npy", view_of<double>({3}));
  CHECK(elements(weft::load_npy<Vector>(folder / "data.npy")) == std::vector<double>{3});
  CHECK(fs::status(folder / "data.npy").permissions() == fs::perms{0640});
}

TEST_CASE("the parser reads any spelling of a header and meets damage with an Error") {
  using weft::detail::NpyHeader;
  const weft::detail::FileContext file{"load_npy", "random.npy"};
  const auto parse = [&](const std::string& bytes) {
    const Index offset = weft::detail::npy_data_offset(file, bytes.substr(0, 12), std::ssize(bytes));
    return weft::detail::parse_npy_header(file, bytes.substr(0, static_cast<std::size_t>(offset)));
  };
  std::mt19937 random(1);
  const auto gap = [&] { return std::string(random() % 2, " \t\n"[random() % 3]); };
  const auto quote = [&](const std::string& text) {
    const std::string mark(1, "'\""[random() % 2]);
    return gap() + mark + text + mark + gap();
  };
  int refusals = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    NpyHeader header{
        {"iufc" [random() % 4], Index { 2 } << random() % 3}, random() % 2 == 0, {}, random() % 2 == 0};
    std::string shape = "(";
    for (auto r = random() % 6; r > 0; --r) {
      header.extents.push_back(static_cast<Index>(random() >> random() % 32));
      shape += gap() + std::to_string(header.extents.back()) + (random() % 4 == 0 ? "L," : ",") + gap();
    }
    const std::string formatted = weft::detail::format_npy_header(header);
    REQUIRE((formatted.size() % 64 == 0 && parse(formatted) == header));

    const std::string type = std::string{header.swapped ? '>' : '<', header.type.kind};
    std::string items[] = {quote("descr") + ":" + quote(type + std::to_string(header.type.bytes)),
                           quote("fortran_order") + ":" + gap() + (header.fortran_order ? "True" : "False"),
                           quote("shape") + ":" + gap() + shape + ")"};
    std::shuffle(std::begin(items), std::end(items), random);
    std::string bytes = file_with("{" + items[0] + "," + items[1] + "," + items[2] +
                                  (random() % 2 == 0 ? ",}" : "}") + gap());
    CAPTURE(trial, bytes);
    REQUIRE((parse(bytes) == header));

    for (auto edits = 1 + random() % 3; edits > 0; --edits)
      bytes[random() % bytes.size()] =
          random() % 2 == 0 ? "(){}',:-09"[random() % 10] : static_cast<char>(random());
    try {
      const NpyHeader damaged = parse(bytes);
      REQUIRE((parse(weft::detail::format_npy_header(damaged)) == damaged));
    } catch (const weft::Error& error) {
      REQUIRE_THAT(error.what(), ContainsSubstring("load_npy: \"random.npy\" "));
      ++refusals;
    }
  }
  CHECK(refusals > 2000);
}
