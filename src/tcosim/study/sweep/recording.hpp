#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::study {

StudyRecord record_of(const StudySet& studies);
ResultRecord record_of(const Study& study, std::size_t variant, const DesignResult& design);

}  // namespace tcosim::study
