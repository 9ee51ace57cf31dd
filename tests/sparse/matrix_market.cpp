// load_mtx and save_mtx.
#include "io/folder.hpp"
#include "sparse/entries.hpp"

namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using Sparse = weft::CsrMatrix<double>;
using Number = weft::complex<double>;
using Symmetry = weft::MtxSymmetry;

const std::string banner = "%%MatrixMarket matrix ";
const std::string general = banner + "coordinate real general\n";

template <class M = Sparse>
M from_text(const std::string& text) {
  return weft::load_mtx<M>(Folder().write("a.mtx", text));
}

// By rows.
template <class T>
std::vector<T> dense(const std::string& text) {
  const auto matrix = from_text<weft::View<T**, weft::LayoutRight, weft::HostSpace>>(text);
  return {matrix.data(), matrix.data() + matrix.size()};
}

}  // namespace

TEST_CASE("each format, field and symmetry gives its matrix") {
  using Numbers = std::vector<double>;
  CHECK(dense<double>(general + "2 3 3\n2 3 5\n1 1 1.5\n2 3 -1\n") == Numbers{1.5, 0, 0, 0, 0, 4});
  CHECK(dense<double>(banner + "coordinate pattern symmetric\n2 2 2\n1 2\n2 2 5\n") == Numbers{0, 1, 1, 1});
  CHECK(dense<double>(banner + "array integer general\n2 2\n1\n2\n3\n4\n") == Numbers{1, 3, 2, 4});
  CHECK(dense<double>(banner + "array real symmetric\n2 2\n1\n2\n3\n") == Numbers{1, 2, 2, 3});
  CHECK(dense<double>(banner + "array real skew-symmetric\n3 3\n1\n2\n3\n") ==
        Numbers{0, -1, -2, 1, 0, -3, 2, 3, 0});
  CHECK(dense<Number>(banner + "coordinate complex hermitian\n2 2 2\n1 1 3 0\n2 1 1 2\n") ==
        std::vector<Number>{3, {1, -2}, {1, 2}, 0});
  CHECK(dense<Index>(banner + "coordinate integer skew-symmetric\n2 2 1\n2 1 9007199254740993\n") ==
        std::vector<Index>{0, -9007199254740993, 9007199254740993, 0});
  CHECK((entries_of(from_text(banner + "array real general\n2 1\n0\n7\n")) == Entries<double>{{{1, 0}, 7}}));
  CHECK(from_text(general + "5 4 1\n1 1 0\n").entries() == 1);
  CHECK(from_text(general + "0 0 0").rows() == 0);
  CHECK(elements(from_text<weft::View<double*>>(general + "1 3 1\n1 2 8\n")) == Numbers{0, 8, 0});
}

TEST_CASE("a file reads the same however it was typed") {
  const std::vector<double> expected{1.5e100, 0, -0.25, 0};
  for (const std::string& text : {
           general + "2 2 2\n1 1 1.5e100\n2 1 -0.25",
           banner + "coordinate real general\r\n2 2 2\r\n1 1 1.5E+100\r\n2 1 -.25\r\n\r\n",
           banner + "coordinate real general\r2 2 2\r1 1 15e99\r2 1 -25e-2\r",
           std::string(
               "\xef\xbb\xbf%%MATRIXMARKET Matrix\tCOORDINATE  Real GENERAL \n%\n\n % note\n\t2\t2\t2\t\n") +
               "  1  1  +0.15D+101 % first\n\n%between\n+2 01 -2.5d-1\n% last",
           general + "2 2 3\n1 1 0.15+101\n2.0 1e0 -2.5Q-01\n2 2 1e-999\n",
       }) {
    CHECK(dense<double>(text) == expected);
  }
}

TEST_CASE("a bad file is refused with its line and cause") {
  const std::pair<std::string, const char*> bad_files[] = {
      {"", "line 1: the file does not start with %%MatrixMarket"},
      {"\x1f\x8b", "line 1: the file is compressed"},
      {banner + "coordinate quaternion general\n",
       "line 1: the field \"quaternion\" is not one of: real, integer"},
      {banner + "coordinate real\n", "line 1: the symmetry is missing"},
      {banner + "array complex general\n1 1\n1 2\n", "line 1: the file is complex"},
      {general + "%\n", "line 2: the file ends before the line with its sizes"},
      {general + "2 -2 0\n", "line 2: a size is negative"},
      {general + "%\n9 9 4000000000000\n1 1 1\n", "line 3: the header claims 4000000000000 entries"},
      {banner + "array real general\n4000000000000 4000000000000\n1\n", "line 2: the header claims"},
      {general + "1 4000000000 0\n", "line 2: CsrMatrix"},
      {general + "99999999999999999999 1 0\n",
       "line 2: the number of rows \"99999999999999999999\" is out of range"},
      {banner + "array real symmetric\n2 1\n1\n2\n", "line 2: a matrix with a symmetry must be square"},
      {general + "2 2 1\n\n0 1 1\n", "line 4: the row 0 is not between 1 and 2"},
      {general + "2 2 1\n1 1.5 1\n", "line 3: the column \"1.5\" is not a whole number"},
      {general + "2 2 2\n1 1      \n2 2 1\n", "line 3: the value is missing"},
      {general + "2 2 1\n1 1 1,5\n", "line 3: the value \"1,5\" is not a number"},
      {general + "2 2 1\n1 1 1-2\n", "line 3: the value \"1-2\" is not a number"},
      {general + "2 2 1\n1 1 -1e999\n", "line 3: the value \"-1e999\" is too large"},
      {general + "2 2 1\n1 1 1 2\n", "line 3: the word \"2\" is one too many"},
      {general + "2 2 1\n1 1 1\n2 2 2\n", "line 4: there are more entries than the header's 1"},
      {general + "2 2 2\n1 1 1.000000\n", "line 3: the file ends after 1 of its 2 entries"},
      {banner + "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "line 4: this entry's mirror image"},
      {banner + "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "line 3: the diagonal"},
  };
  for (const auto& [text, message] : bad_files)
    CHECK_THROWS_WITH(from_text(text), ContainsSubstring(message));
  CHECK_THROWS_WITH(
      dense<Index>(banner + "coordinate integer general\n1 1 2\n1 1 9223372036854775807\n1 1 1\n"),
      ContainsSubstring("line 4: the sum"));
  CHECK_THROWS_WITH(from_text<weft::View<double*>>(general + "2 2 0\n"),
                    ContainsSubstring("one row or one column"));
}

TEST_CASE("a large file gives back each bit, and its first fault is the one reported") {
  std::mt19937 random(1);
  auto triplets = random_triplets(900, 800, 50'000, random);
  for (auto& triplet : triplets)
    triplet.value = std::ldexp(triplet.value / 7, static_cast<int>(random() % 2080) - 1070);
  const Folder folder;
  weft::save_mtx(folder / "a.mtx", Sparse("a", 900, 800, triplets));
  CHECK((entries_of(weft::load_mtx<Sparse>(folder / "a.mtx")) == summed(triplets)));
  std::string text = folder.read("a.mtx");
  const std::size_t place = text.find(' ', text.size() / 2);
  text[place] = text[text.size() - 2] = 'x';
  CHECK_THROWS_WITH(
      from_text(text),
      ContainsSubstring("line " + std::to_string(std::count(text.data(), &text[place], '\n') + 1) + ":"));
}

TEST_CASE("a save writes one triangle of a matrix that has the symmetry, and otherwise nothing") {
  const Folder folder;
  const auto saved = [&](const auto& matrix, const weft::MtxOptions& options) {
    weft::save_mtx(folder / "a.mtx", matrix, options);
    return folder.read("a.mtx").substr(banner.size());
  };
  const Sparse skew("skew", 2, 2, std::vector<weft::Triplet<double>>{{0, 1, 0.1}, {1, 0, -0.1}});
  const auto numbers = view_of<Number>({1, {2, 3}, {2, -3}, 4});
  const weft::View<Number**, weft::LayoutRight> hermitian(numbers.data(), 2, 2);
  CHECK(saved(skew, {Symmetry::skew_symmetric}) == "coordinate real skew-symmetric\n2 2 1\n2 1 -0.1\n");
  CHECK(saved(skew, {Symmetry::symmetric, true}) == "coordinate pattern symmetric\n2 2 1\n2 1\n");
  CHECK(saved(hermitian, {Symmetry::hermitian}) == "array complex hermitian\n2 2\n1 0\n2 -3\n4 0\n");
  CHECK(saved(view_of<int>({-1, 2}), {}) == "array integer general\n2 1\n-1\n2\n");
  CHECK_THROWS_WITH(saved(skew, {Symmetry::symmetric}),
                    ContainsSubstring("not symmetric in row 0 and column 1"));
  CHECK(folder.read("a.mtx").ends_with("\n-1\n2\n"));
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a damaged file gives a sound matrix or an Error with a line") {
  const std::string seeds[] = {general + "% a\n3 4 3\n1 1 1.5D+2\n3 4 -2e-3\n2 2 7\n",
                               banner + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
                               banner + "coordinate pattern symmetric\n3 3 3\n1 2\n3 1\n3 3\n"};
  const std::string letters("0123 \t\r\n\n%+-.eD\xff\0", 17);
  std::mt19937 random(1);
  const Folder folder;
  int accepted = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = seeds[trial % 3];
    for (auto edits = random() % 3 + 1; edits > 0; --edits)
      text.replace(random() % text.size(), random() % 3, random() % 2, letters[random() % letters.size()]);
    if (trial % 10 == 0) text.resize(random() % text.size());
    try {
      entries_of(weft::load_mtx<Sparse>(folder.write("a.mtx", text)));
      ++accepted;
    } catch (const weft::Error& error) {
      CHECK_THAT(error.what(), ContainsSubstring("a.mtx\" line "));
    }
  }
  CHECK((accepted > 50 && accepted < 1500));
}
