#include "tcosim/engine/systemc/block_slot.hpp"

#include <utility>

namespace tcosim::engine {
namespace {

/// Transfers of one stream that a core's queue holds.
constexpr std::int64_t queue_depth = 16;

}  // namespace

Ticks Actor::operands(Ticks Result::* when) const {
  const kernel::Instruction& instruction = *item->instruction;
  const bool accumulates = instruction.opcode == kernel::Opcode::Matrix && instruction.operands.size() > 2;
  Ticks latest = 0;
  for (std::size_t i = 0; i < item->reads.size(); ++i)
    if (const Result& result = results[item->reads[i]]; !accumulates || i != 2 || !result.is_matmul)
      latest = std::max(latest, result.*when);
  return latest;
}

BlockSlot::BlockSlot(RunningLaunch& launch, const hardware::Core& core, TransferSink& sink,
                     Accounts& accounts)
    : launch_(launch),
      sink_(sink),
      accounts_(accounts),
      sync_(ticks_of(core.sync_cycles + launch.bound().code->sync_cycles)),
      streams_(launch.launch().streams.size()),
      tokens_(launch.launch().tokens.size()) {
  for (int stream = 0; stream < std::ssize(streams_); ++stream)
    for (int warp = 0; warp < launch.actors_of(stream); ++warp)
      actors_.push_back({.stream = stream, .warp = warp, .state = Actor::State::Stopped});
}

void BlockSlot::begin(std::vector<std::int64_t> blocks, Ticks time) {
  blocks_ = std::move(blocks);
  for (StreamState& stream : streams_) stream.transfers.first = stream.finished = 0;
  for (std::size_t token = 0; token < tokens_.size(); ++token) {
    tokens_[token].first = 0;
    tokens_[token].open.assign(launch_.bound().tokens[token].distance, {0, time});
  }
  for (Actor& actor : actors_) {
    actor.state = Actor::State::Moving;
    actor.round = actor.transfers = 0;
    actor.clock = actor.last = time;
    actor.waits.assign(tokens_.size(), 0);
    actor.signals.assign(tokens_.size(), 0);
    actor.results.assign(launch_.launch().values.size(), {});
    enter_block(actor);
  }
  stopped_ = 0;
  is_awake_ = true;
}

/// A block's first stream works out its addresses before it does anything else.
void BlockSlot::enter_block(Actor& actor) {
  actor.position = 0;
  actor.entered = actor.clock;
  if (actor.stream == 0) actor.clock += ticks_of(launch_.bound().code->block_cycles);
}

bool BlockSlot::advance() {
  bool any_works = false;
  while (std::exchange(is_awake_, false)) {
    const bool retries = std::exchange(has_news_, false);
    for (Actor& actor : actors_) {
      if (actor.state != Actor::State::Moving && (!retries || actor.state != Actor::State::Blocked)) continue;
      move(actor);
      any_works |= actor.state == Actor::State::Working;
    }
  }
  return any_works;
}

void BlockSlot::release(Actor& actor) {
  actor.state = Actor::State::Moving;
  is_awake_ = true;
}

void BlockSlot::move(Actor& actor) {
  const StreamState& stream = streams_[actor.stream];
  const auto length = std::ssize(launch_.launch().streams[actor.stream].code);
  actor.state = Actor::State::Blocked;
  while (actor.position < length || ++actor.round < blocks_.size()) {
    if (actor.position == length) {
      enter_block(actor);
      continue;
    }
    const Item& item = launch_.item(actor.stream, actor.position);
    if (actor.item == nullptr) {
      if (item.awaits_loads && stream.finished < actor.transfers) return;
      if (item.awaits_loads && stream.done > actor.clock)
        std::tie(actor.clock, actor.cause) = std::pair{stream.done, Cause::Loads};
      actor.item = &item;
      if (item.has_work) {
        actor.state = Actor::State::Working;
        return;
      }
    }
    if (!pass(actor, item)) return;
    for (int i = 0; i < item.length && actor.warp == 0; ++i)
      ++accounts_.instructions[item.number + i].executions;
    actor.item = nullptr;
    actor.position += item.length;
  }
  actor.state = Actor::State::Stopped;
  ++stopped_;
}

bool BlockSlot::pass(Actor& actor, const Item& item) {
  const kernel::Instruction& instruction = *item.instruction;
  switch (instruction.opcode) {
    case kernel::Opcode::Wait: return wait(actor, instruction.token);
    case kernel::Opcode::Signal: return signal(actor, instruction.token);
    case kernel::Opcode::Load:
    case kernel::Opcode::Store: return !item.transfer || transfer(actor, item);
    case kernel::Opcode::Loop:
      set_indices(actor);
      if (const std::int64_t trips = launch_.trips(instruction.counter); trips > 0) {
        actor.loops.push_back({actor.position, instruction.counter, 0, trips});
      } else {
        actor.position = item.end;
      }
      break;
    case kernel::Opcode::End:
      if (Actor::Loop& loop = actor.loops.back(); ++loop.trip < loop.trips) {
        actor.position = loop.start;
      } else {
        actor.loops.pop_back();
      }
      break;
    default:
      // A free instruction's result is ready when its operands are.
      if (item.has_work) break;
      for (const int value : item.writes)
        actor.results[value] = {actor.operands(&Actor::Result::first), actor.operands(&Actor::Result::last)};
  }
  return true;
}

bool BlockSlot::wait(Actor& actor, int token) {
  Barriers& signals = tokens_[token];
  const std::int64_t place = actor.waits[token] - signals.first;
  if (place >= std::ssize(signals.open) || signals.open[place].missing > 0) return false;
  Barrier& signal = signals.open[place];
  if (signal.time > actor.clock)
    std::tie(actor.clock, actor.cause) = std::pair{signal.time, launch_.cause_of(token)};
  actor.clock += sync_;
  actor.sync += sync_;
  ++actor.waits[token];
  if (++signal.takers < launch_.actors_of(actor.stream)) return true;
  if (std::ssize(signals.open) >= kernel::token_capacity) is_awake_ = has_news_ = true;
  signals.drop();
  return true;
}

bool BlockSlot::signal(Actor& actor, int token) {
  const TokenUse& use = launch_.bound().tokens[token];
  if (use.wait == nullptr) return true;
  Barriers& signals = tokens_[token];
  const std::int64_t nth = use.distance + actor.signals[token];
  if (nth - signals.first >= kernel::token_capacity) return false;
  ++actor.signals[token];
  // The barrier has one extra member, for the stream's outstanding transfers.
  Barrier& meeting = signals.at(nth, launch_.actors_of(actor.stream) + 1);
  meeting.time = std::max({meeting.time, actor.clock, actor.last});
  if (--meeting.missing > 1) return true;
  StreamState& stream = streams_[actor.stream];
  if (stream.finished < actor.transfers) {
    stream.held.emplace_back(actor.transfers, &meeting);
  } else {
    meeting = {0, std::max(meeting.time, stream.done)};
    is_awake_ = has_news_ = true;
  }
  return true;
}

bool BlockSlot::transfer(Actor& actor, const Item& item) {
  StreamState& stream = streams_[actor.stream];
  if (actor.transfers - stream.finished >= queue_depth) return false;
  actor.clock = std::max(actor.clock, actor.operands(&Actor::Result::last));
  Barrier& meeting = stream.transfers.at(actor.transfers++, launch_.actors_of(actor.stream));
  const Ticks ready = meeting.time = std::max(meeting.time, actor.clock);
  if (--meeting.missing > 0) return true;
  stream.transfers.drop();
  set_indices(actor);
  sink_.start(item, ready, [this, &stream](Ticks time) { finish_transfer(stream, time); });
  return true;
}

void BlockSlot::finish_transfer(StreamState& stream, Ticks time) {
  ++stream.finished;
  stream.done = std::max(stream.done, time);
  for (; !stream.held.empty() && stream.held.front().first <= stream.finished; stream.held.pop_front()) {
    Barrier& signal = *stream.held.front().second;
    signal = {0, std::max(signal.time, stream.done)};
  }
  is_awake_ = has_news_ = true;
}

void BlockSlot::set_indices(const Actor& actor) {
  launch_.enter(blocks_[actor.round]);
  for (const Actor::Loop& loop : actor.loops)
    if (loop.counter.index != kernel::no_symbol) launch_.set_index(loop.counter.index, loop.trip);
}

std::optional<Ticks> BlockSlot::retire() {
  if (blocks_.empty() || stopped_ < actors_.size()) return std::nullopt;
  Ticks end = 0;
  for (const Actor& actor : actors_) {
    const StreamState& stream = streams_[actor.stream];
    if (stream.finished < actor.transfers) return std::nullopt;
    end = std::max({end, actor.clock, actor.last, stream.done});
  }
  blocks_.clear();
  return end;
}

std::vector<BlockedStream> BlockSlot::stuck() const {
  std::vector<BlockedStream> streams;
  for (const Actor& actor : actors_)
    if (actor.warp == 0 && actor.state == Actor::State::Blocked && actor.item != nullptr &&
        actor.item->instruction->token >= 0)
      streams.push_back(
          {actor.item->instruction->token, actor.item->instruction->opcode == kernel::Opcode::Wait});
  return streams;
}

}  // namespace tcosim::engine
