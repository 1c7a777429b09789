#include "tcosim/app/files/result_folder.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "tcosim/app/files/output_file.hpp"
#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::app {
namespace {

constexpr std::string_view state_mark = "tcosim shard 1:";
constexpr std::string_view merge_mark = "tcosim has run shards of ";

/// Writes a progress or marker file, but never over a file that tcosim did not write.
void write_message(const std::filesystem::path& file, std::string_view mark, const std::string& text) {
  if (const std::string opening = opening_of(file); !opening.empty() && !opening.starts_with(mark))
    throw InputError({file.string()}, "tcosim did not write this file, and it would be overwritten",
                     "move it, or give --out another folder");
  replace_file(file, std::string(mark) + text);
}

}  // namespace

std::string ResultFolder::shard_name(std::string_view number, std::size_t count, std::string_view extension) {
  return fmt::format("shard-{}-of-{}{}", number, count, extension);
}

std::filesystem::path ResultFolder::file_of(study::Shard shard, std::string_view extension) const {
  return path_ / shard_name(std::to_string(shard.number), shard.count, extension);
}

std::vector<std::filesystem::path> ResultFolder::shard_stores() const {
  std::vector<std::filesystem::path> stores;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_))
    if (file.filename().string().starts_with("shard-") && file.extension() == ".sqlite")
      stores.push_back(file);
  std::ranges::sort(stores);
  return stores;
}

void ResultFolder::write_state(study::Shard shard, const ShardState& state) const {
  write_message(file_of(shard, ".progress"), state_mark,
                fmt::format(" {} {} {}\n", state.done, state.total, state.has_ended ? "ended" : "running"));
}

ResultFolder::ShardState ResultFolder::state_of(study::Shard shard) const {
  const std::string text = opening_of(file_of(shard, ".progress"));
  ShardState state;
  std::string word;
  if (text.starts_with(state_mark))
    std::istringstream(text.substr(state_mark.size())) >> state.done >> state.total >> word;
  state.has_ended = word == "ended";
  return state;
}

void ResultFolder::note_due_merge(const std::string& study) const {
  write_message(merge_note(), merge_mark, study + "\n");
}

void ResultFolder::cancel_due_merge() const {
  if (opening_of(merge_note()).starts_with(merge_mark)) std::filesystem::remove(merge_note());
}

void ResultFolder::check_merged() const {
  if (!opening_of(merge_note()).starts_with(merge_mark)) return;
  const std::string study(trim(read_file(merge_note()).text.substr(merge_mark.size())));
  throw InputError({path_.string()}, "shards of a new or changed study have run here, and are not merged yet",
                   fmt::format("merge them with `tcosim sweep {} --out {}`", shell_word(study),
                               shell_word(path_.string())));
}

}  // namespace tcosim::app
