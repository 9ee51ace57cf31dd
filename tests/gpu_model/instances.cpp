// Who may reuse a GPU's workspace and events, and when.
#include "gpu_model/runtime.hpp"
// The model comes first.
#include "support/catch.hpp"
#include "weft/backend/gpu/graph.hpp"

namespace {

using namespace weft::detail;

struct EmptyPool {
  EmptyPool() { GpuPool::instance().trim(); }
  ~EmptyPool() { GpuPool::instance().trim(); }
};

// The address of a workspace that has ended.
void* borrow_on(const Model& space) { return Workspace(space, 5000).as<void>(); }

}  // namespace

TEST_CASE_METHOD(EmptyPool, "an instance reuses its workspace at once, and no other may") {
  ModelStream streams[2];
  const Model first = GENERATE(true, false) ? Model(streams[0]) : Model();
  const Model second(streams[1]);
  void* const block = borrow_on(first);
  CHECK(borrow_on(first) == block);
  CHECK(borrow_on(second) != block);
  const Workspace held(first, 5000);
  CHECK(held.as<void>() == block);
  CHECK(borrow_on(first) != block);
}

TEST_CASE_METHOD(EmptyPool,
                 "workspace is free for all once its instance has ended, or the GPU has finished") {
  ModelStream streams[2];
  const Model other(streams[0]);
  void* const block = borrow_on(Model(streams[1]));
  CHECK(borrow_on(other) == block);
  GpuPool::instance().wait_for_device({});
  CHECK(borrow_on(Model()) == block);
  GpuPool::instance().trim();
  CHECK(!GpuRuntime::blocks.contains(block));
}

TEST_CASE_METHOD(EmptyPool, "a per-thread stream reuses workspace only after its work has passed") {
  ModelStream stream{.per_thread = true};
  const Model space(stream);
  void* const block = borrow_on(space);
  const Workspace meanwhile(space, 5000);
  CHECK(meanwhile.as<void>() != block);
  space.fence();
  Model().fence();
  CHECK(borrow_on(space) == block);
}

TEST_CASE_METHOD(EmptyPool, "captured workspace belongs to the graph, and another instance's does not") {
  ModelStream streams[2];
  const Model space(streams[0]);
  const Model other(streams[1]);
  void* const before = borrow_on(space);
  ModelGraph graph{1};
  streams[0].graph = &graph;
  void* const captured = borrow_on(space);
  borrow_on(other);
  streams[0].graph = nullptr;
  CHECK(captured != before);
  CHECK(graph.owned.size() == 1);
  GpuPool::instance().trim();
  CHECK(GpuRuntime::blocks.contains(captured));
  graph.owned.clear();
  GpuPool::instance().trim();
  CHECK(!GpuRuntime::blocks.contains(captured));
}

TEST_CASE("a graph keeps the event that it waits for from being reused") {
  ModelGraph graph{1};
  ModelStream outside;
  ModelStream capturing{.graph = &graph};
  std::make_shared<GpuEvent>(&outside)->wait_in(&capturing);
  const GpuEvent later(GpuRuntime::default_stream());
  CHECK(capturing.awaited->stream == &outside);
}

TEST_CASE("only its own capture can wait for a captured event") {
  ModelGraph graphs[2] = {{1}, {2}};
  ModelStream origin{.graph = &graphs[0]};
  ModelStream other{.graph = &graphs[1]};
  ModelStream joining;
  const GpuEvent event(&origin);
  CHECK_THROWS_WITH(event.wait_on_host(), ContainsSubstring("a host space cannot wait"));
  CHECK_THROWS_WITH(event.wait_in(GpuRuntime::default_stream()),
                    ContainsSubstring("the default instance cannot"));
  CHECK_THROWS_WITH(event.wait_in(&other), ContainsSubstring("another capture cannot"));
  event.wait_in(&joining);
  CHECK(joining.awaited->stream == &origin);
}

TEST_CASE_METHOD(EmptyPool,
                 "a graph's calls share workspace, which no other work gets while the graph lives") {
  const Model space;
  void* block = nullptr;
  {
    const ExecutableGraph<Model> graph(
        space,
        [&] {
          CHECK(is_capturing(space));
          block = borrow_on(space);
          const Workspace held(space, 3000);
          CHECK(held.as<void>() == block);
          CHECK(borrow_on(space) != block);
        },
        false);
    CHECK(!is_capturing(space));
    GpuPool::instance().wait_for_device({});
    CHECK(borrow_on(space) != block);
    GpuPool::instance().trim();
    CHECK(GpuRuntime::blocks.contains(block));
  }
  GpuPool::instance().trim();
  CHECK(!GpuRuntime::blocks.contains(block));
}

TEST_CASE_METHOD(EmptyPool, "an error ends the capture of a graph") {
  const Model space;
  CHECK_THROWS_WITH(ExecutableGraph<Model>(space, [&] { space.fence(); }, false), ContainsSubstring("fence"));
  CHECK(!is_capturing(space));
  CHECK_NOTHROW(GpuPool::instance().wait_for_device({}));
}
