// Starts and ends MPI for a program that wants that done, and gives each rank a GPU.
#pragma once

#include <cstdio>
#include <exception>

#include "weft/backend/choose_gpu.hpp"
#include "weft/mpi/communicator.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

[[noreturn]] inline void end_job(const char* cause) {
  int rank = 0;
  if (mpi_is_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static_cast<void>(std::fprintf(stderr, "weft: rank %d ends the job: %s\n", rank, cause));
  static_cast<void>(std::fflush(nullptr));
  if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

[[noreturn]] inline void end_job_on_terminate() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception()) std::rethrow_exception(uncaught);
  } catch (const std::exception& error) {
    end_job(error.what());
  } catch (...) {
    end_job("an exception was not caught");
  }
  end_job("std::terminate was called");
}

}  // namespace detail

namespace mpi {

/// This rank's place among those of `comm` that share its node. All ranks call it together.
inline int rank_on_node(const Communicator& comm) {
  return detail::MpiNode({group_of(comm), "rank_on_node"}).rank();
}

/// Deals each node's GPUs out to its ranks round-robin. All ranks call it together, before any other use of
/// the GPU; a rank that already uses one keeps it. Returns the GPU, or -1 on a back end that has none.
inline int select_gpu(const Communicator& comm) { return detail::take_gpu(mpi::rank_on_node(comm)); }

/// Starts MPI unless it is running, calls `select_gpu`, and at its own end finalises what it started. If an
/// exception is not caught, or unwinds past the guard, it ends the whole job, so that no rank is left
/// waiting.
class Guard {
 public:
  Guard() : Guard(nullptr, nullptr) {}
  Guard(int& argc, char**& argv) : Guard(&argc, &argv) {}

  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  ~Guard() {
    if (std::uncaught_exceptions() > exceptions_) {
      const std::string& last = detail::last_mpi_error();
      detail::end_job(
          ("an exception left the guard's scope" + (last.empty() ? "" : "; the last error was " + last))
              .c_str());
    }
    std::set_terminate(earlier_handler_);
    if (started_ && detail::mpi_is_running()) MPI_Finalize();
  }

 private:
  Guard(int* argc, char*** argv) : started_(!detail::mpi_is_running()) {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) throw Error("mpi::Guard: MPI has ended, and cannot start again");
    int granted = 0;
    if (started_) MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &granted);
    earlier_handler_ = std::set_terminate(detail::end_job_on_terminate);
    try {
      mpi::select_gpu(Communicator());
    } catch (const Error& error) {
      detail::end_job(error.what());
    }
  }

  bool started_;
  int exceptions_ = std::uncaught_exceptions();
  std::terminate_handler earlier_handler_ = nullptr;
};

}  // namespace mpi
}  // namespace WEFT_NAMESPACE
