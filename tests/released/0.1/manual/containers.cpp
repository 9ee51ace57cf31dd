#include <cstdio>
#include <weft/containers.hpp>

int main() {
  weft::DualView<int*> words("words", 1000);
  for (int i = 0; i < 1000; ++i) words.view_host()(i) = i * i % 97;
  words.modify_host();
  words.sync_device();  // copies, because the host's side is newer

  const weft::HashMap<int> seen(100);
  const weft::View<int*> last_digits("last digits", 10);
  const weft::ScatterView counts(last_digits);
  weft::parallel_for(1000, WEFT_LAMBDA(int i) {
    const int word = words.view_device()(i);
    if (seen.insert(word).success()) counts.access()(word % 10) += 1;
  });
  counts.contribute_into(last_digits);
  std::printf("%u different words\n", seen.size());
}
