#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

using engine::Bottleneck;
using system::Resource;

engine::Load lasting(double seconds, Bottleneck cause = Bottleneck::Matrix) {
  return engine::Load::waiting(Seconds{seconds}, cause);
}

TEST(Timeline, OnlyWhatIsNotHiddenLengthensTheStep) {
  system::Timeline step;
  const system::Timeline::Event reduced = step.start(Resource::Link, lasting(7, Bottleneck::Links));
  step.run(Resource::Compute, lasting(5));
  EXPECT_EQ(step.elapsed().times[0].value, 5);
  step.wait(reduced);
  EXPECT_EQ(step.elapsed().times[0].value, 7);
  EXPECT_EQ(step.elapsed().bottlenecks[Bottleneck::Matrix].value, 5);
  EXPECT_EQ(step.elapsed().bottlenecks[Bottleneck::Links].value, 2);
}

TEST(Timeline, EachResourceDoesOneThingAtATime) {
  system::Timeline step;
  step.start(Resource::Link, lasting(3));
  step.start(Resource::Link, lasting(2), 2);
  step.start(Resource::Dma, lasting(6));
  step.start(Resource::Host, lasting(4));
  step.run(Resource::Compute, lasting(1));
  // The link is busy until 3 + 2 x 2.
  step.run(Resource::Link, lasting(1));
  EXPECT_EQ(step.finish().times[0].value, 8);
}

TEST(Timeline, ASlowerClockHidesMore) {
  engine::Load compute = lasting(4);
  compute.times = {Seconds{4}, Seconds{5}, Seconds{8}};
  system::Timeline step;
  step.start(Resource::Link, lasting(6));
  step.run(Resource::Compute, compute);
  EXPECT_THAT(step.finish().times, ElementsAre(Seconds{6}, Seconds{6}, Seconds{8}));
}

TEST(Timeline, AnOperatorWaitsOnlyForTheResultsThatItReads) {
  const auto step = [](bool is_async, workload::OperatorGraph::Id read) {
    const std::vector<system::TimedOperator> operators{
        {.op = {.is_async = is_async}, .each = lasting(4), .resource = Resource::Link, .id = 0},
        {.each = lasting(1), .id = 1},
        {.each = lasting(2), .id = 2, .inputs = {read}}};
    return system::step_of(operators).times[0].value;
  };
  EXPECT_EQ(step(false, 1), 4 + 1 + 2);
  EXPECT_EQ(step(true, 0), 4 + 2);
  EXPECT_EQ(step(true, 1), 4);
}

}  // namespace
}  // namespace tcosim::test
