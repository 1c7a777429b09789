#include "tcosim/app/cli/slurm.hpp"

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/cli/progress_bar.hpp"
#include "tcosim/support/config/setting.hpp"
#include "tcosim/support/process/subprocess.hpp"

namespace tcosim::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long a busy or restarting Slurm controller may go without answering.
constexpr auto longest_silence = 10min;
constexpr int most_submissions = 2;
/// Slurm's default MaxArraySize allows task numbers up to 1,000. So shard 2,345 is task 345 of an array that
/// holds the shards from 2,000 on.
constexpr std::size_t array_size = 1000;

volatile std::sig_atomic_t caught_signal = 0;

/// Defers termination signals until its destructor runs, so that jobs can be cancelled first.
class HeldSignals {
 public:
  HeldSignals() {
    for (auto& [number, before] : held_) {
      before = std::signal(number, [](int caught) { caught_signal = caught; });
      // A signal that was ignored, as under nohup, stays ignored.
      if (before == SIG_IGN) std::signal(number, SIG_IGN);
    }
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    for (const auto& [number, before] : held_) std::signal(number, before);
    if (caught_signal != 0) std::raise(caught_signal);
  }

 private:
  std::array<std::pair<int, void (*)(int)>, 5> held_{
      {{SIGHUP, nullptr}, {SIGINT, nullptr}, {SIGQUIT, nullptr}, {SIGPIPE, nullptr}, {SIGTERM, nullptr}}};
};

/// Runs a Slurm command without some of the user's environment defaults. Those for squeue and scancel are
/// filters that would hide our jobs. Those for sbatch say where jobs run, and are kept, except the one that
/// makes it block.
ProcessResult run_slurm(std::vector<std::string> words) {
  return run_program(std::move(words), {"SQUEUE_", "SCANCEL_", "SBATCH_WAIT="});
}

/// With these options sbatch would block until the job ends, or not print the job's id.
bool hides_job(const std::string& option) {
  return option == "--wait" || option == "-W" || option == "--quiet" || option == "-Q";
}

class ArrayJob {
 public:
  ArrayJob(const SlurmOrder& order, const ResultFolder& folder, const Console& console)
      : order_(order), folder_(folder), console_(console), submissions_(order.shards + 1) {}

  /// Returns the shards that failed on every attempt.
  std::vector<std::size_t> run() {
    for (std::size_t number = 1; number <= order_.shards; ++number) {
      folder_.write_state({number, order_.shards}, {});
      awaited_.insert(number);
    }
    submit({awaited_.begin(), awaited_.end()});
    const Clock::time_point start = Clock::now();
    for (Clock::time_point answered = start; !awaited_.empty() && caught_signal == 0;) {
      // Poll ever less often, to spare a shared controller.
      const auto wake = Clock::now() + std::clamp<Clock::duration>((Clock::now() - start) / 20, 250ms, 15s);
      while (Clock::now() < wake && caught_signal == 0) std::this_thread::sleep_for(50ms);
      if (const std::optional<std::set<std::size_t>> queued = queued_shards()) {
        answered = Clock::now();
        settle(*queued);
      } else if (Clock::now() - answered > longest_silence) {
        throw std::runtime_error("squeue has not answered for ten minutes: " + complaint_);
      }
      show_progress();
    }
    return failed_;
  }

  /// Cancels the jobs, and returns a message that says whether that worked.
  std::string cancel() const {
    if (jobs_.empty()) return {};
    std::vector<std::string> words = ask_own_cluster({"scancel"});
    std::ranges::copy(job_ids(), std::back_inserter(words));
    ProcessResult scancel;
    try {
      scancel = run_slurm(words);
    } catch (const std::system_error& error) {
      scancel.err = error.what();
    }
    return scancel.has_succeeded
               ? fmt::format("Cancelled Slurm job {}. What was done is stored; run again to go on.",
                             fmt::join(job_ids(), " and "))
               : fmt::format("Slurm job {} could not be cancelled: {}", fmt::join(job_ids(), " and "),
                             trim(scancel.err));
  }

  void say(const std::string& line) {
    bar_.clear();
    if (!line.empty()) console_.err << printable(line) << '\n' << std::flush;
  }

 private:
  std::vector<std::string> job_ids() const {
    std::vector<std::string> ids;
    ids.reserve(jobs_.size());
    for (const auto& [id, offset] : jobs_) ids.push_back(id);
    return ids;
  }

  std::vector<std::string> ask_own_cluster(std::vector<std::string> words) const {
    if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
    return words;
  }

  std::string shard_command(std::size_t offset) const {
    return fmt::format(
        "cd {} && exec {} sweep --out={} --shard=\"$(({} + SLURM_ARRAY_TASK_ID))/{}\" --jobs={} -- {}",
        shell_word(std::filesystem::current_path().string()),
        shell_word(std::filesystem::read_symlink("/proc/self/exe").string()),
        shell_word(std::filesystem::absolute(folder_.path()).string()), offset, order_.shards,
        order_.jobs > 0 ? std::to_string(order_.jobs)
                        : "\"${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}\"",
        shell_word(order_.study));
  }

  void submit(const std::vector<std::size_t>& shards) {
    std::map<std::size_t, std::vector<std::size_t>> arrays;
    for (const std::size_t number : shards) arrays[number - number % array_size].push_back(number);
    for (const auto& [offset, members] : arrays)
      if (caught_signal == 0) submit_array(offset, members);
  }

  /// `shards` must be sorted. Each one's task number is its own number minus `offset`.
  void submit_array(std::size_t offset, const std::vector<std::size_t>& shards) {
    std::vector<std::size_t> tasks = shards;
    for (std::size_t& task : tasks) task -= offset;
    const bool is_range = tasks.back() - tasks.front() + 1 == tasks.size();
    // In log names, Slurm pads the task number to three digits, and the offset's thousands go before it.
    const std::string shard_pattern = offset == 0 ? "%a" : fmt::format("{}%3a", offset / array_size);
    // The user's options come later, and so override these defaults.
    std::vector<std::string> words{
        "sbatch", "--job-name=tcosim", "--open-mode=append",
        "--chdir=" + std::filesystem::absolute(folder_.path()).string(),
        "--output=" + ResultFolder::shard_name(shard_pattern, order_.shards, ".log")};
    std::ranges::remove_copy_if(order_.sbatch_options, std::back_inserter(words), hides_job);
    words.insert(words.end(), {"--parsable",
                               is_range ? fmt::format("--array={}-{}", tasks.front(), tasks.back())
                                        : fmt::format("--array={}", fmt::join(tasks, ",")),
                               "--wrap=" + shard_command(offset)});
    const ProcessResult sbatch = run_slurm(ask_own_cluster(words));
    // sbatch prints "ID" or "ID;CLUSTER" on its last line, after any messages from the site.
    const std::vector<std::string> answer = split(split(trim(sbatch.out), '\n').back(), ';');
    if (!sbatch.has_succeeded || !plain_count(answer[0], 0, INT64_MAX))
      throw InputError(
          {"--slurm"},
          "sbatch took no job: " + replace_all(std::string(trim(sbatch.err + sbatch.out)), "\n", "; "),
          "options for sbatch go at the end, after '--'");
    jobs_.emplace(answer[0], offset);
    if (answer.size() > 1) cluster_ = answer[1];
    for (const std::size_t number : shards) ++submissions_[number];
    say(submissions_[shards[0]] == 1 ? fmt::format("Submitted Slurm job {}, with shards {} to {}.", answer[0],
                                                   shards.front(), shards.back())
                                     : fmt::format("Shard {} failed, and is submitted again as job {}.",
                                                   fmt::join(shards, ", "), answer[0]));
  }

  /// The shards that are pending or running; none if squeue fails.
  std::optional<std::set<std::size_t>> queued_shards() {
    const ProcessResult squeue =
        run_slurm(ask_own_cluster({"squeue", "--noheader", "--all", "--array", "--format=%F,%K",
                                   fmt::format("--jobs={}", fmt::join(job_ids(), ","))}));
    // "Invalid job id" is no failure: Slurm forgets a job some minutes after it ends.
    if (!squeue.has_succeeded && squeue.err.find("Invalid job id") == std::string::npos) {
      complaint_ = trim(squeue.err);
      return std::nullopt;
    }
    std::set<std::size_t> shards;
    for (const std::string& line : split(squeue.out, '\n')) {
      const std::vector<std::string> job_and_task = split(line, ',');
      const auto job = jobs_.find(job_and_task.front());
      const auto task = plain_count(job_and_task.back(), 0, array_size);
      if (job != jobs_.end() && task) shards.insert(job->second + *task);
    }
    return shards;
  }

  void settle(const std::set<std::size_t>& queued) {
    std::vector<std::size_t> again;
    std::erase_if(awaited_, [&](std::size_t number) {
      if (queued.contains(number)) return false;
      if (folder_.state_of({number, order_.shards}).has_ended) return true;
      const bool is_last_try = submissions_[number] == most_submissions;
      (is_last_try ? failed_ : again).push_back(number);
      return is_last_try;
    });
    submit(again);
  }

  void show_progress() {
    std::size_t done = 0;
    for (std::size_t number = 1; number <= order_.shards; ++number)
      done += folder_.state_of({number, order_.shards}).done;
    done = std::min(done, order_.designs);
    // Without a terminal, print a line at every 10%.
    if (console_.err_is_terminal) {
      bar_.show(done, order_.designs);
    } else if (const std::size_t tenths = 10 * done / order_.designs; tenths > tenths_said_) {
      tenths_said_ = tenths;
      say(fmt::format("{} of {} designs are done.", with_commas(done), with_commas(order_.designs)));
    }
  }

  const SlurmOrder& order_;
  const ResultFolder& folder_;
  const Console& console_;
  ProgressBar bar_{console_.err};
  std::size_t tenths_said_ = 0;
  /// The offset of each array, by its job id.
  std::map<std::string, std::size_t> jobs_;
  std::string cluster_;
  std::string complaint_;
  /// How often each shard has been submitted, indexed by its number.
  std::vector<int> submissions_;
  std::set<std::size_t> awaited_;
  std::vector<std::size_t> failed_;
};

}  // namespace

void run_on_slurm(const SlurmOrder& order, const ResultFolder& folder, const Console& console) {
  for (const std::string& option : order.sbatch_options)
    if (option.starts_with("--array") || option.starts_with("-a") || option.starts_with("--wrap"))
      throw InputError({"--slurm"}, fmt::format("'{}' is set by tcosim itself", option), "leave it out");
  const HeldSignals held;
  ArrayJob job(order, folder, console);
  std::vector<std::size_t> failed;
  try {
    failed = job.run();
  } catch (...) {
    job.say(job.cancel());
    throw;
  }
  if (caught_signal != 0) {
    job.say(job.cancel());
    throw std::runtime_error("the sweep was interrupted");
  }
  if (failed.empty()) return;
  // Nothing should be left in the queue, but giving up must not depend on that.
  job.cancel();
  throw std::runtime_error(fmt::format(
      "shard {} of {} failed twice; see {}. What was done is stored, so run again to go on",
      fmt::join(failed, ", "), order.shards, folder.file_of({failed[0], order.shards}, ".log").string()));
}

}  // namespace tcosim::app
