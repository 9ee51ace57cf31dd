// Makes a graph's calls again at each launch. On OpenMP they share one parallel region.
#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "weft/backend/host/loops.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space>
void in_one_region(const Space& /*space*/, const std::function<void()>& launches) {
  launches();
}

#ifdef WEFT_HAS_OPENMP
inline void in_one_region(const OpenMP& space, const std::function<void()>& launches) {
  const int threads = threads_of(space);
  if (threads == 1 || idle_threads != nullptr || !can_use_threads()) return launches();
  static const int processors = omp_get_num_procs();
  const int default_threads = omp_get_max_threads();
  std::vector<ThreadPool::Progress> progress(static_cast<std::size_t>(threads));
  ThreadPool pool(progress.data(), threads > processors);
  Failure failure;
#pragma omp parallel num_threads(threads)
  if (omp_get_thread_num() > 0) {
    pool.serve(omp_get_thread_num(), omp_get_num_threads());
  } else {
    omp_set_num_threads(default_threads);  // OMP_NUM_THREADS may give this level another number
    pool.open(omp_get_num_threads());
    idle_threads = &pool;
    try {
      launches();
    } catch (...) {
      failure.keep_current();
    }
    idle_threads = nullptr;
    pool.close();
  }
  if (failure.happened) std::rethrow_exception(failure.first);
}
#endif

// What a back end makes of the recorded calls, which replay() makes in order. They outlive it. launch is
// called by one thread at a time. A GPU that can capture graphs has a class of its own.
template <class Space>
class ExecutableGraph {
 public:
  ExecutableGraph(const Space& /*space*/, std::function<void()> replay, bool /*copies_host_memory*/)
      : replay_(std::move(replay)) {}

  void launch(const Space& space) const { in_one_region(space, replay_); }

 private:
  std::function<void()> replay_;
};

}  // namespace WEFT_NAMESPACE::detail
