#pragma once

#include <deque>
#include <functional>

#include "tcosim/engine/fast/deadlock.hpp"
#include "tcosim/engine/systemc/running_launch.hpp"

namespace tcosim::engine {

/// One warp in one stream; or the whole stream, on a systolic core or if it only moves data.
struct Actor {
  enum class State : std::uint8_t { Moving, Working, Blocked, Stopped };
  struct Loop {
    int start;
    kernel::Grid::Axis counter;
    std::int64_t trip;
    std::int64_t trips;
  };
  /// When a value's first elements are ready, and its last.
  struct Result {
    Ticks first = 0;
    Ticks last = 0;
    bool is_matmul = false;
  };

  int stream;
  int warp;
  State state = State::Moving;
  /// Which of its slot's blocks it is in, and when it entered that block.
  std::size_t round = 0;
  Ticks entered = 0;
  int position = 0;
  std::vector<Loop> loops;
  /// How often it has waited for each token, signalled each token, and reached a transfer.
  std::vector<std::int64_t> waits;
  std::vector<std::int64_t> signals;
  std::int64_t transfers = 0;

  /// When it may issue next, and when all its work so far is done.
  Ticks clock = 0;
  Ticks last = 0;
  std::vector<Result> results;
  /// What it last waited for, and the cost of the waits themselves since it last worked.
  Cause cause = Cause::Dependence;
  Ticks sync = 0;

  /// The instruction at which it stands, until its core has issued that.
  const Item* item = nullptr;

  /// When its instruction's operands are first readable, or complete. Matmuls accumulate back to back.
  Ticks operands(Ticks Result::* when) const;
};

/// Where a slot's transfers go.
class TransferSink {
 public:
  virtual ~TransferSink() = default;
  /// Starts a transfer at the launch's current indices. `finish` is called with its time of completion.
  virtual void start(const Item& item, Ticks ready, std::function<void(Ticks)> finish) = 0;
};

/// The room for one block on a core. It takes the block's actors through loops, tokens and transfers, as far
/// as their next work. A signal or a transfer happens once every actor of its stream has reached it.
class BlockSlot {
 public:
  BlockSlot(RunningLaunch& launch, const hardware::Core& core, TransferSink& sink, Accounts& accounts);

  /// Runs these blocks in turn.
  void begin(std::vector<std::int64_t> blocks, Ticks time);
  /// Advances every actor that can move. Returns whether any reached work.
  bool advance();
  /// Lets an actor move on, once its core has issued its work.
  void release(Actor& actor);

  std::vector<Actor>& actors() { return actors_; }
  bool is_awake() const { return is_awake_; }
  bool is_in_use() const { return !blocks_.empty(); }
  /// If all its blocks are done, frees the slot and returns when they ended.
  std::optional<Ticks> retire();
  std::vector<BlockedStream> stuck() const;

 private:
  struct Barrier {
    int missing;
    Ticks time = 0;
    /// For a signal, the actors that have waited for it so far.
    int takers = 0;
  };
  /// A sequence of barriers, of which only the unfinished ones are kept.
  struct Barriers {
    std::int64_t first = 0;
    std::deque<Barrier> open;

    Barrier& at(std::int64_t nth, int actors) {
      if (nth - first == std::ssize(open)) open.push_back({actors});
      return open[nth - first];
    }
    void drop() {
      open.pop_front();
      ++first;
    }
  };
  struct StreamState {
    Barriers transfers;
    std::int64_t finished = 0;
    Ticks done = 0;
    /// Signals that are held back, each until the given number of transfers have finished.
    std::deque<std::pair<std::int64_t, Barrier*>> held;
  };

  void enter_block(Actor& actor);
  void move(Actor& actor);
  /// Does an instruction's control flow, token or transfer. False if the actor must wait.
  bool pass(Actor& actor, const Item& item);
  bool wait(Actor& actor, int token);
  bool signal(Actor& actor, int token);
  bool transfer(Actor& actor, const Item& item);
  void finish_transfer(StreamState& stream, Ticks time);
  void set_indices(const Actor& actor);

  RunningLaunch& launch_;
  TransferSink& sink_;
  Accounts& accounts_;
  Ticks sync_;
  std::vector<std::int64_t> blocks_;
  std::vector<Actor> actors_;
  std::vector<StreamState> streams_;
  std::vector<Barriers> tokens_;
  /// Whether any actor may be able to move, and whether blocked actors should retry.
  bool is_awake_ = false;
  bool has_news_ = false;
  std::size_t stopped_ = 0;
};

}  // namespace tcosim::engine
