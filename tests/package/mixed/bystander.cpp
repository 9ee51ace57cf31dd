// A program that only links a library that uses weft privately.
#if defined(__CUDACC__) || __has_include(<weft/core.hpp>)
#error "weft's settings passed through a private link"
#endif

int hidden_extent();

int main() { return hidden_extent() == 3 ? 0 : 1; }
