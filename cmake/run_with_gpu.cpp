// Runs a command if this machine has a GPU, and otherwise exits with the code that ctest reports as skipped.
#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cstdio>

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (argc < 2) {
    std::fputs("usage: run_with_gpu PROGRAM [ARGUMENT...]\n", stderr);
    return 2;
  }
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
      status == cudaErrorStubLibrary) {
    std::printf("skipped, as there is no usable GPU: %s\n", cudaGetErrorString(status));
    return skipped;
  }
  execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
