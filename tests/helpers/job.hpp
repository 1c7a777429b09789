#pragma once

#include "helpers/support.hpp"
#include "tcosim/system/deployment/deployment.hpp"

namespace tcosim::test {

/// Unless the keys name a software, it is the ideal one, whose times can be worked out by hand.
inline workload::Job job(const std::string& keys) {
  Settings all = settings(keys);
  if (find_setting(all, "software") == nullptr) all.push_back({"software", "ideal"});
  return workload::load_job(all, {});
}

/// A job with its best plan on a chip.
struct Deployed {
  Deployed(const std::string& name, const std::string& keys, const std::string& changes = "")
      : work(job(keys)), deployment(system::deploy(work, chip(name, changes)).or_throw()) {}

  const system::Outcome* operator->() const { return &deployment.outcome(); }

  workload::Job work;
  system::Deployment deployment;
};

inline std::string refusal_of(const std::string& name, const std::string& keys,
                              const std::string& changes = "") {
  return failure_of<InfeasibleError>([&] { const Deployed deployed(name, keys, changes); });
}

inline auto between(double low, double high) { return AllOf(testing::Gt(low), testing::Lt(high)); }

}  // namespace tcosim::test
