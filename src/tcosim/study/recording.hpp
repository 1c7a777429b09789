#pragma once

#include "tcosim/store/records.hpp"
#include "tcosim/study/ranking.hpp"
#include "tcosim/study/survey.hpp"

namespace tcosim {

StudyRecord record_of(const Survey& survey);
ResultRecord record_of(const Study& study, std::size_t variant, const DesignResult& design);

}  // namespace tcosim
