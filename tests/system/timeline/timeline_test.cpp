#include "helpers/job.hpp"
#include "tcosim/system/timeline/overlap.hpp"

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

TEST(Overlap, ACollectiveHidesUnderItsNeighbourAsFarAsThatLasts) {
  using enum workload::Overlap::With;
  const auto exposed = [](workload::Overlap overlap, double cores_taken) {
    const std::array operators{workload::Operator{.macs = 1}, workload::Operator{},
                               workload::Operator{.overlap = overlap}, workload::Operator{.overlap = overlap},
                               workload::Operator{.macs = 1}};
    std::array loads{lasting(5), lasting(100), lasting(4), lasting(4), lasting(20)};
    std::vector<system::Call> calls;
    calls.reserve(loads.size());
    for (std::size_t i = 0; i < loads.size(); ++i) calls.push_back({&operators.at(i), &loads.at(i)});
    system::hide_collectives(calls, cores_taken);
    return loads[2].times[0].value + loads[3].times[0].value;
  };
  EXPECT_EQ(exposed({Nothing}, 0), 8);
  EXPECT_EQ(exposed({Next}, 0), 0);
  EXPECT_EQ(exposed({Next, 0.75}, 0), 2);
  EXPECT_EQ(exposed({Next}, 0.25), 2);
  EXPECT_EQ(exposed({Previous}, 0), 8 - 5);
}

}  // namespace
}  // namespace tcosim::test
