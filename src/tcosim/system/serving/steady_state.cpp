#include "tcosim/system/serving/steady_state.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/serving/host.hpp"

namespace tcosim::system {
namespace {

/// Prefill always gets at least this share of an iteration's token budget.
constexpr double least_prompt_share = 0.125;
constexpr double negligible = 1e-9;
/// A queue counts as crowded beyond this prefill utilisation, or when a whole batch and `few_waiting` more
/// requests wait for admission.
constexpr double fullest_load = 0.95;
constexpr double few_waiting = 16;
/// A round is refined until the prefills that start together change by less than this share.
constexpr double settled = 1e-3;
constexpr double roughly_settled = 1e-2;

/// The rate at which requests end, as a function of their count: `count / (fixed + each * count)`.
struct Endings {
  double fixed;
  double each;

  double operator()(double count) const { return count / (fixed + each * count); }
  /// The rate of arrivals over that of endings.
  double ratio(double rate, double count) const { return rate * (fixed / count + each); }
};

/// A quantile of a birth-death chain's population. Beyond `capacity`, the death rate stays constant.
double count_at(double quantile, double rate, std::int64_t start, std::int64_t capacity, Endings ending) {
  const double ratio = ending.ratio(rate, capacity);
  if (ratio >= 1) return HUGE_VAL;
  // Each count's weight is relative to that of `start`. None is stored, since the next follows from it.
  double total = 1;
  std::int64_t first = start;
  for (double weight = 1; first > 0 && weight > negligible; --first)
    total += weight *= ending(first) * (1 / rate);
  std::int64_t last = start;
  double weight = 1;
  while (last < capacity && weight > negligible) total += weight *= ending.ratio(rate, ++last);
  const double beyond = last == capacity ? weight * ratio / (1 - ratio) : 0;
  double allowed = (1 - quantile) * (total + beyond);
  if (beyond > allowed) return capacity + std::log(allowed / beyond) / std::log(ratio);
  allowed -= beyond;
  for (; last > first && weight <= allowed; --last) {
    allowed -= weight;
    weight *= ending(last) * (1 / rate);
  }
  return std::max(0.0, last - allowed / weight);
}

/// The chance that an arrival finds all of so many servers busy, by Sakasegawa's approximation.
double waiting_chance(double load, double servers) {
  return std::pow(load, std::sqrt(2 * (servers + 1)) - 1);
}

/// A quantile of the wait in an M/D/c queue, in service times.
double wait_at(double quantile, double load, double servers) {
  const double waits = waiting_chance(load, servers);
  if (waits <= 1 - quantile) return 0;
  return (std::log(waits / (1 - quantile)) / queue_decay(load) +
          (1 - load) * (1 - (1 - quantile) / waits) / 2) /
         servers;
}

/// A two-state Markov chain: an iteration has prefill if any request arrived during the one before.
struct PrefillChain {
  PrefillChain(const Round& round, double rate)
      : after_decode(-std::expm1(-rate * round.decode_step.value)),
        after_prefill(std::min(-std::expm1(-rate * round.prefill_step.value), 1 - negligible)) {}

  double share() const { return after_decode / (1 - after_prefill + after_decode); }

  double after_decode;
  double after_prefill;
};

/// The standard deviation of a request's TPOT, from how many of its iterations happen to meet prefills.
Seconds tpot_deviation(const Round& round, double rate, bool mixes, double iterations, double tokens) {
  const auto [a, b] = PrefillChain(round, rate);
  const double share = PrefillChain(round, rate).share();
  const double each =
      mixes ? share * (1 - share) * (1 + b - a) / (1 - b + a) : a * (1 + b - a) / ((1 - b) * (1 - b));
  return (round.prefill_step - (mixes ? round.decode_step : Seconds{})) *
         (std::sqrt(each * iterations) / tokens);
}

/// The iterations for which ranks hold a prompt back, if each gets one in every `between`.
double held_iterations(const Replica& replica, double between) {
  return std::min<double>(replica.hold_prompts(),
                          (std::log(replica.plan().groups()) + std::numbers::egamma) * between);
}

/// Adds the iterations in which a rank's decodes wait for other ranks' prompts, which arrive independently.
void add_stalls(const Replica& replica, double requests, double prompt, Round& round) {
  const auto ranks = static_cast<double>(replica.plan().groups());
  const double iterations = round.prefill_steps + round.decode_steps;
  if (round.decode_steps == 0) return;
  const double between = iterations / requests;
  const double releases = iterations / (held_iterations(replica, between) - 1 / std::expm1(-ranks / between));
  const double each = requests / releases;
  const double busiest =
      std::max(1.0, each + std::sqrt(each) * (std::sqrt(2 * std::log(ranks)) - 0.6)) * prompt;
  const double room = std::max(replica.chunk_tokens() - requests * replica.verified(),
                               replica.chunk_tokens() * least_prompt_share);
  double stalls = releases * std::max(1.0, busiest / room);
  // The chunks of long prompts on several ranks overlap by chance.
  if (prompt > room) stalls = -iterations * std::expm1(-stalls / iterations);
  stalls = std::clamp(stalls, round.prefill_steps, iterations);

  Iteration& mixed = round.prefill;
  const double decodes =
      (mixed.decodes * round.prefill_steps + requests * (stalls - round.prefill_steps)) / stalls;
  const double mean_tokens = decodes * replica.verified() + requests * prompt / stalls;
  mixed.prefills = std::max(1.0, std::min(busiest, room) / mixed.new_tokens);
  mixed.ended = mixed.prefills * mixed.new_tokens / prompt;
  mixed.balance =
      std::min(1.0, mean_tokens / (mixed.decodes * replica.verified() + mixed.prefills * mixed.new_tokens));
  round.decode_steps = iterations - stalls;
  round.prefill_steps = stalls;
}

/// Times a round's iterations. Its decode-only one stays the same while the round is refined.
class RoundSteps {
 public:
  RoundSteps(Replica& replica, Detail detail) : replica_(replica), detail_(detail) {}

  const Replica::Step& of(const Round& round, const Iteration& iteration) {
    if (&iteration != &round.decode) return other_.emplace(replica_.step(iteration, detail_));
    return decode_ ? *decode_ : decode_.emplace(replica_.step(iteration, detail_));
  }

 private:
  Replica& replica_;
  Detail detail_;
  std::optional<Replica::Step> decode_;
  std::optional<Replica::Step> other_;
};

/// A round in which `together` prefills start in each iteration that has any.
Round round_with(Replica& replica, workload::Lengths lengths, double requests, double together,
                 ArrivalPattern loop, RoundSteps& steps) {
  const double prompt = replica.uncached(lengths.prompt_tokens);
  const double later_tokens = replica.role() == Role::Prefill ? 0 : lengths.output_tokens - 1;
  const double decode_iterations =
      later_tokens > 0 ? std::max(1.0, later_tokens / replica.accepted_tokens()) : 0;
  const bool mixes = replica.server().mixes_phases;
  Round round;
  round.decode = {.decodes = requests,
                  .context = lengths.prompt_tokens + lengths.output_tokens / 2,
                  .occupancy = loop.occupancy};
  round.decode_steps = decode_iterations;
  Iteration& mixed = round.prefill;
  double& count = round.prefill_steps;
  // Iterate: decodes take token budget from prefills, which changes how many decodes an iteration has.
  for (int refinement = 0; prompt > 0 && refinement < 3; ++refinement) {
    const auto chunk = static_cast<double>(replica.chunk_tokens());
    const double room = std::max(chunk - mixed.decodes * replica.verified(), chunk * least_prompt_share);
    const double group = std::max({1.0, together, requests / (decode_iterations + 1)});
    // A closed loop's groups stay apart, but random arrivals fill up each other's last iteration.
    const double filled = group * prompt / room;
    count = requests / group * (loop.is_closed || prompt > room ? std::ceil(filled) : std::max(1.0, filled));
    const double tokens = requests * prompt / count;
    round.chunks_per_prefill = std::max(1.0, prompt / tokens);
    if (mixes) round.decode_steps = std::max(0.0, decode_iterations + round.chunks_per_prefill - count);
    const double new_tokens = std::min(prompt, tokens);
    mixed = {
        .decodes = std::max(0.0, requests * (decode_iterations - round.decode_steps) / count - negligible),
        .context = round.decode.context,
        .prefills = tokens / new_tokens,
        .new_tokens = new_tokens,
        .prefill_context = lengths.prompt_tokens - (prompt - new_tokens) / 2,
        .ended = tokens / prompt,
        .occupancy = loop.occupancy};
  }
  round.decode.is_mean = mixed.is_mean = !loop.is_closed;
  const double own_prefills = count;
  if (!loop.is_closed && prompt > 0 && replica.plan().groups() > 1)
    add_stalls(replica, requests, prompt, round);

  for (const auto& [iteration, times, each] : {std::tuple{&mixed, count, &round.prefill_step},
                                               {&round.decode, round.decode_steps, &round.decode_step}}) {
    if (times == 0) continue;
    const auto& [load, point] = steps.of(round, *iteration);
    *each = point.time;
    round.time += point.time * times;
    round.energy += point.energy * times;
    round.launches += load.launches * times;
    round.least += load.least * times;
    round.peak_power = std::max(round.peak_power, load.peak);
    for (const engine::Bottleneck bottleneck : values_of<engine::Bottleneck>())
      round.bottlenecks[bottleneck] += load.bottlenecks[bottleneck] * times;
  }
  // The chips idle if the front end cannot take requests as fast as they end.
  if (const Seconds idle = arrival_time(replica.server(), lengths.prompt_tokens) * requests - round.time;
      prompt > 0 && idle.value > 0) {
    round.time += idle;
    round.energy += replica.machine().idle_power * idle;
    round.bottlenecks[engine::Bottleneck::Host] += idle;
  }
  if (decode_iterations == 0) return round;
  if (round.decode_steps == 0 && !loop.is_closed)
    round.decode_step =
        replica
            .step({.decodes = mixed.decodes, .context = mixed.context, .occupancy = loop.occupancy},
                  loop.detail)
            .point.time;
  if (!mixes) {
    // Requests that start together also end together, so each waits only for the prefills after its own.
    const double waited = std::max(0.0, count - round.chunks_per_prefill) * (loop.is_closed ? 0.5 : 1);
    round.tpot =
        (round.decode_step * (decode_iterations + own_prefills - count) + round.prefill_step * waited) /
        later_tokens;
    return round;
  }
  const double shared = decode_iterations - round.decode_steps;
  round.tpot =
      (round.prefill_step * shared + round.decode_step * (decode_iterations - shared)) / later_tokens;
  return round;
}

}  // namespace

Round steady_round(Replica& replica, workload::Lengths lengths, double requests, ArrivalPattern loop) {
  double together =
      loop.is_closed ? std::min(requests, replica.job().workload.serving().sent_together.value_or(requests))
                     : 1;
  RoundSteps steps(replica, loop.detail);
  Round round = round_with(replica, lengths, requests, together, loop, steps);
  if (loop.is_closed || replica.plan().groups() > 1 || round.decode_step.value == 0 ||
      round.chunks_per_prefill != 1)
    return round;
  // Longer iterations gather more arrivals, which makes them longer.
  for (int refinement = 0; refinement < 5; ++refinement) {
    const double rate = requests / round.time.value;
    const double share = PrefillChain(round, rate).share();
    const Seconds mean = round.prefill_step * share + round.decode_step * (1 - share);
    const double before = std::exchange(together, std::min(requests, rate * mean.value / share));
    if (std::abs(together - before) < before * (loop.detail == Detail::Sketch ? roughly_settled : settled))
      break;
    round = round_with(replica, lengths, requests, together, loop, steps);
  }
  return round;
}

std::vector<OperatorRun> explain(Replica& replica, const Round& round) {
  std::vector<OperatorRun> runs;
  for (const auto& [name, iteration, times] : {std::tuple{"prefill.", round.prefill, round.prefill_steps},
                                               {"decode.", round.decode, round.decode_steps}}) {
    if (times == 0) continue;
    const std::vector<TimedOperator> operators = replica.operators(iteration).or_throw();
    add_runs(runs, operators, name, times,
             replica.runner().operating_point(step_of(operators)).or_throw().period);
  }
  return runs;
}

double prefill_share(Replica& replica, const Round& round) {
  if (round.prefill_steps == 0) return 0;
  const auto time_of = [&](const Iteration& iteration, double times) {
    return times == 0 || iteration.tokens() == 0
               ? Seconds{}
               : replica.step(iteration, Detail::Interpolated).point.time * times;
  };
  const Iteration& mixed = round.prefill;
  const Seconds with_prompts = time_of(mixed, round.prefill_steps);
  const Seconds without =
      time_of({.decodes = mixed.decodes, .context = mixed.context, .occupancy = mixed.occupancy},
              round.prefill_steps);
  return std::max(0.0, (with_prompts - without) / (with_prompts + time_of(round.decode, round.decode_steps)));
}

Arrivals steady_arrivals(Replica& replica, workload::Lengths lengths, double requests, std::int64_t capacity,
                         double quantile, Detail detail) {
  // With under one request each, the number of a pipeline's other lanes that are busy is about Poisson.
  const auto round_at = [&](double count, double deviations = 0) {
    const double others = std::max(1.0, replica.plan().pipeline - 1.0);
    const double occupancy = std::min(1.0, requests + deviations * std::sqrt(requests / others));
    return steady_round(replica, lengths, count,
                        {.is_closed = false, .detail = detail, .occupancy = occupancy});
  };
  const double usual = std::max(requests, 1.0);
  Arrivals result{.round = round_at(usual)};
  const Round& round = result.round;
  result.rate = requests / round.time.value;

  // The round's time is taken as linear in the count, over the range that the count covers.
  const double wider = usual * 1.3 + 1 <= capacity ? usual * 1.3 + 1 : std::max(1.0, capacity / 1.3 - 1);
  const double slope = wider == usual
                           ? 0
                           : std::clamp((round_at(wider).time - round.time).value / (wider - usual), 0.0,
                                        round.time.value / usual);
  const Endings ending{round.time.value - slope * usual, slope};
  // The requests that an arrival finds on its rank, at the quantile. Routing keeps the ranks of a replica
  // about equally full, so their sum varies as one queue does.
  const std::int64_t ranks =
      replica.role() == Role::Prefill ? 1 : replica.plan().groups() * replica.plan().pipeline;
  const double found = count_at(quantile, result.rate * ranks, std::llround(std::floor(requests * ranks)),
                                capacity * ranks, {ending.fixed, ending.each / ranks}) /
                       ranks;
  result.peak_requests = std::min<double>(found + 1, capacity);
  const Round peak = round_at(result.peak_requests, normal_quantile(quantile));
  result.tail_tpot = peak.tpot;
  const Seconds for_room{std::max(0.0, found + 1 - capacity) / ending(capacity)};
  result.crowding = (found + 1) / (2.0 * capacity + few_waiting);
  result.tail_ttft = for_room;
  if (round.prefill_steps == 0) return result;
  const bool mixes = replica.server().mixes_phases;
  if (const double tokens = lengths.output_tokens - 1;
      round.tpot.value > 0 && round.chunks_per_prefill == 1 && replica.hold_prompts() == 0)
    result.tail_tpot =
        std::max(peak.tpot, round.tpot + tpot_deviation(round, result.rate * replica.plan().groups(), mixes,
                                                        tokens / replica.accepted_tokens(), tokens) *
                                             normal_quantile(quantile));

  // A prefill's service time is its share of a full iteration. The rest of its iteration delays it, but does
  // not load the queue.
  const double each_chunk = replica.chunk_tokens() / replica.uncached(lengths.prompt_tokens);
  Iteration full = round.prefill;
  full.balance = 1;
  full.ended *= std::max(1.0, each_chunk / full.prefills);
  full.prefills = std::max(full.prefills, each_chunk);
  const Seconds full_step = replica.step(full, detail).point.time;
  // However prompts bunch, no token waits for longer than an iteration that fills the chunk.
  if (mixes)
    result.tail_tpot =
        std::min(result.tail_tpot,
                 std::max(round.tpot, full_step + std::max(Seconds{}, peak.decode_step - round.decode_step)));
  const Seconds service = full_step / full.ended;
  const double load = std::min(result.rate * service.value, 0.9999);
  result.crowding =
      std::max({result.crowding, load / fullest_load,
                result.rate * arrival_time(replica.server(), lengths.prompt_tokens).value / fullest_load});
  const auto besides = [&](const Round& of) {
    return std::max(Seconds{}, of.prefill_step - service * of.prefill.ended);
  };
  // Prefills that arrived during the current iteration share the next one, as far as the token budget allows.
  const Seconds room = service * std::max(0.0, each_chunk - 1);
  const double prefill = std::min(1.0, round.prefill_step * round.prefill_steps / round.time);
  const Seconds under_way =
      (besides(round) * prefill + round.decode_step * (1 - prefill)) * std::min(requests, 1.0);
  const workload::Mesh& plan = replica.plan();
  const double servers = replica.role() == Role::Prefill ? plan.batches_in_flight() : 1;
  // Ranks in lockstep start an iteration together, so a prompt waits out the others' prefills.
  const Seconds in_step = plan.groups() > 1 ? round.prefill_step : Seconds{};
  const double in_step_share = -std::expm1(-result.rate * plan.groups() * in_step.value);
  const double iterations = round.prefill_steps + round.decode_steps;
  const Seconds held =
      round.decode_step * (held_iterations(replica, iterations / usual) * std::min(requests, 1.0));
  const Seconds ahead = replica.server().overlaps_scheduling && replica.role() == Role::Both
                            ? round.time / iterations * std::min(requests, 1.0)
                            : Seconds{};
  const Seconds fixed =
      ahead + replica.server().front_end + arrival_time(replica.server(), lengths.prompt_tokens);

  const Seconds usual_wait =
      (service * (waiting_chance(load, servers) / servers) + under_way) / (2 * (1 - load));
  result.mean_ttft = fixed + (held + in_step * in_step_share) / 2 + usual_wait + service + besides(round) +
                     std::min(usual_wait * (2 * load), room);
  const Seconds longest = requests > 1 - quantile ? std::max(besides(peak), peak.decode_step) : Seconds{};
  const Seconds long_wait = service * wait_at(quantile, load, servers) + longest / (1 - load / servers);
  result.tail_ttft += fixed + held + (in_step_share > 1 - quantile ? in_step : Seconds{});
  // Lanes that share a queue take all that waits there, so they fall into bunches with long gaps between.
  const Seconds company =
      std::max(long_wait * load,
               servers > 1 ? service * (requests * std::min(servers, 2 - std::log1p(-quantile))) : Seconds{});
  const Seconds pass =
      service + besides(peak) + std::min(company + service * std::sqrt(company / service), room);
  // Once no lane is idle, a prompt that just misses a bunch waits for about half of its pass.
  const Seconds gap =
      servers > 1 && plan.groups() == 1 ? pass / 2 * std::clamp(requests - 1, 0.0, 1.0) : Seconds{};
  result.tail_ttft += std::max(long_wait, gap) + pass;
  return result;
}

}  // namespace tcosim::system
