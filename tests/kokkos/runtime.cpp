// Start-up, assertions, and the events that a tool gets.
#undef NDEBUG  // which would remove the assertions
#include <Kokkos_Core.hpp>
#include <atomic>
#include <thread>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"

TEST_CASE("child: a program with a tool", "[.]") {
  Kokkos::initialize();
  const Kokkos::View<int*, Kokkos::HostSpace> survivor("survivor", 1);
  {
    const Kokkos::Profiling::ScopedRegion region("step");
    const Kokkos::View<int*, Kokkos::HostSpace> v("v", 5);
    const Kokkos::DefaultHostExecutionSpace host;
    int total = 0;
    Kokkos::parallel_for("", 5, KOKKOS_LAMBDA(int){});
    Kokkos::parallel_reduce("count", 5, KOKKOS_LAMBDA(int, int& sum) { ++sum; }, total);
    Kokkos::parallel_scan("place", 5, KOKKOS_LAMBDA(int, int& sum, bool) { ++sum; });
    Kokkos::deep_copy(host, survivor, Kokkos::subview(v, Kokkos::make_pair(0, 1)));
    Kokkos::fence("wait");
    CHECK(total == 5);
  }
  Kokkos::finalize();
}

TEST_CASE("a tool hears of each event in order", "[child]") {
  const test::Child child =
      test::run_child("child: a program with a tool", "KOKKOS_TOOLS_LIBS='" WEFT_TEST_TOOL "'");
  CHECK(child.passed());
  CHECK_THAT(child.output,
             ContainsSubstring(
                 "start 20240906|allocate Host survivor 4|push step|allocate Host v 20|for (no label)|end 1|"
                 "reduce count|end 2|scan place|end 3|copy Host survivor Host v 4|copied|fence wait|end 4|"
                 "free Host v 20|pop|fence Kokkos::finalize|end 5|finish|"));
  CHECK_THAT(test::run_child("child: a program with a tool", "KOKKOS_TOOLS_LIBS=absent.so").output,
             ContainsSubstring(R"("absent.so" cannot be loaded)"));
}

TEST_CASE("child: a program with arguments for a tool", "[.]") {
  std::string words[] = {"app", "--kokkos-tools-args=\"-a 3\"", "--kokkos-colour=red", "--kokkos-help"};
  char* argv[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  int argc = 4;
  const Kokkos::ScopeGuard guard(argc, argv);
  CHECK(std::vector<std::string>(argv, argv + argc) ==
        std::vector<std::string>{"app", "--kokkos-colour=red"});
  const Kokkos::View<int*> on_device("device", 1);
  const Kokkos::View<int*, Kokkos::SharedSpace> shared("shared", 1);
}

TEST_CASE("a tool gets its arguments and Kokkos's names of spaces, and an unknown option is a warning",
          "[child]") {
  const test::Child child =
      test::run_child("child: a program with arguments for a tool", "KOKKOS_TOOLS_LIBS='" WEFT_TEST_TOOL "'");
  CHECK(child.passed());
  CHECK_THAT(child.output, ContainsSubstring("arguments app -a 3|"));
#if defined(KOKKOS_ENABLE_HIP)
  const char* const on_gpu = "allocate HIP device 4|allocate HIPManaged shared 4|";
#elif defined(KOKKOS_ENABLE_SYCL)
  const char* const on_gpu = "allocate SYCLDeviceUSM device 4|allocate SYCLSharedUSM shared 4|";
#else
  const char* const on_gpu = "allocate Cuda device 4|allocate CudaUVM shared 4|";
#endif
  CHECK_THAT(child.output,
             ContainsSubstring(test::on_gpu ? on_gpu : "allocate Host device 4|allocate Host shared 4|"));
  CHECK_THAT(child.output, ContainsSubstring("has no option --kokkos-colour=red"));
  CHECK_THAT(child.output, ContainsSubstring("--kokkos-num-threads=N"));
}

TEST_CASE("a program's own callbacks hear of what they ask for, until they are paused") {
  namespace Tools = Kokkos::Tools::Experimental;
  static std::string heard;
  Tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle space, const char* label, const void* /*data*/, std::uint64_t bytes) {
        heard += std::string(space.name) + " " + label + " " + std::to_string(bytes) + "|";
      });
  CHECK(!weft::detail::observer->wants(weft::Event::loop));  // so launches do not wait
  Tools::set_create_profile_section_callback([](const char* /*label*/, std::uint32_t* id) { *id = 7; });
  Tools::set_start_profile_section_callback(
      [](std::uint32_t id) { heard += "start " + std::to_string(id) + "|"; });
  Kokkos::HostSpace().deallocate(Kokkos::HostSpace().allocate("raw", 24), 24);
  Tools::pause_tools();
  const Kokkos::View<int*> unheard("unheard", 1);
  Tools::resume_tools();
  Kokkos::Profiling::ProfilingSection("solve").start();
  Tools::set_callbacks({});
  CHECK(heard == "Host raw 24|start 7|");
  CHECK(!Kokkos::Tools::profileLibraryLoaded());
}

TEST_CASE("child: a program with arguments", "[.]") {
  std::string words[] = {"app", "--kokkos-num-threads=x", "-n", "--kokkos-disable-warnings", "7"};
  char* argv[] = {words[0].data(), words[1].data(), words[2].data(),
                  words[3].data(), words[4].data(), nullptr};
  int argc = 5;
  CHECK_THROWS_WITH(Kokkos::initialize(argc, argv), ContainsSubstring(R"(--kokkos-num-threads is "x")"));
  argv[1] = (words[1] = "--kokkos-print-configuration=perhaps").data();
  CHECK_THROWS_WITH(Kokkos::initialize(argc, argv), ContainsSubstring("must be yes, true"));
  argv[1] = (words[1] = "--kokkos-num-threads=3").data();
  std::string order;
  {
    const Kokkos::ScopeGuard guard(argc, argv);
    CHECK(std::vector<std::string>(argv, argv + argc) == std::vector<std::string>{"app", "-n", "7"});
    CHECK(Kokkos::num_threads() ==
          (std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial> ? 1 : 3));
    CHECK(Kokkos::is_initialized());
    CHECK_THROWS_WITH(Kokkos::initialize(), ContainsSubstring("called before"));
    for (const char letter : {'a', 'b'}) Kokkos::push_finalize_hook([&order, letter] { order += letter; });
  }
  CHECK((Kokkos::is_finalized() && !Kokkos::is_initialized() && order == "ba"));
}

TEST_CASE("child: a program that finalizes at exit", "[.]") {
  Kokkos::initialize();
  REQUIRE(std::atexit(Kokkos::finalize) == 0);
  CHECK(test::element(Kokkos::View<int>("first use")) == 0);
}

TEST_CASE("finalize may run after the GPU's runtime has shut down", "[child]") {
  CHECK(test::run_child("child: a program that finalizes at exit").passed());
}

TEST_CASE("initialize takes its own arguments, which win over the environment", "[child]") {
  const test::Child child = test::run_child("child: a program with arguments", "KOKKOS_NUM_THREADS=5");
  INFO(child.output);
  CHECK(child.passed());
}

TEST_CASE("child: two threads that launch on one instance", "[.]") {
  const Kokkos::ScopeGuard guard;
  const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> once(0, 1);
  std::atomic<int> running = 0;
  std::atomic<int> overlaps = 0;
  const auto launch = [&] {
    for (int round = 0; round < 20; ++round) {
      Kokkos::parallel_for(once, [&](int) {
        if (++running > 1) ++overlaps;
        Kokkos::parallel_for(once, [](int) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
        --running;
      });
    }
  };
  std::thread other(launch);
  launch();
  other.join();
  CHECK(overlaps == 0);
}

TEST_CASE("the kernels that two threads give to one instance do not overlap", "[child]") {
  CHECK(test::run_child("child: two threads that launch on one instance").passed());
}

TEST_CASE("child: a program whose assertion fails", "[.]") {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Kokkos::Serial>(0, 5), KOKKOS_LAMBDA(int i) { KOKKOS_ASSERT(i < 4); });
}

TEST_CASE("KOKKOS_ASSERT passes a true condition, and aborts with the text of a false one", "[child]") {
  Kokkos::parallel_for(5, KOKKOS_LAMBDA(int i) { KOKKOS_ASSERT(i < 5 && std::is_same_v<int, int>); });
  Kokkos::fence();
  const test::Child child = test::run_child("child: a program whose assertion fails");
  CHECK(child.aborted());
  CHECK_THAT(child.output, ContainsSubstring("KOKKOS_ASSERT(i < 4) failed in " __FILE__));
}

TEST_CASE("child: a kernel that prints", "[.]") {
  Kokkos::parallel_for(1, KOKKOS_LAMBDA(int i) { Kokkos::printf("term %d is %.2f\n", i + 7, 0.25); });
  Kokkos::fence();
}

TEST_CASE("a kernel can print", "[child]") {
  CHECK_THAT(test::run_child("child: a kernel that prints").output, ContainsSubstring("term 7 is 0.25"));
}
