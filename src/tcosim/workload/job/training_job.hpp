#pragma once

#include "tcosim/workload/job/job.hpp"

namespace tcosim::workload {

/// The samples in a step of training that suit a model, and so many chips if their number is known.
std::int64_t usual_training_batch(const Job& job, std::optional<std::int64_t> chips);

/// The job as one run on so many chips. A batch that is stated for pinned chips grows with them, any other
/// that is stated stays, and the default follows them.
Job on_chips(Job job, std::int64_t chips);

/// The most runs of layers into which a pipeline can split a model. The embedding and the head may each have
/// one.
std::int64_t most_pipeline_chunks(const Job& job);

/// The divisors of `whole` on either side of `wanted`, in words, for the help of an error.
std::string nearest_divisors(std::int64_t whole, std::int64_t wanted);

}  // namespace tcosim::workload
