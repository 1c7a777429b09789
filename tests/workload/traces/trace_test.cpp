#include "tcosim/workload/traces/trace.hpp"

#include <random>

#include <fmt/ranges.h>

#include "helpers/command.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/workload/traces/timestamp.hpp"

namespace tcosim::test {
namespace {

const std::string azure = "TIMESTAMP,ContextTokens,GeneratedTokens\r\n";

workload::TraceFile read(const std::string& text, const workload::TraceFormat& format = {}) {
  return workload::read_trace(TempFolder().write("trace.csv", text), format);
}
workload::RequestTrace trace(const std::string& text, const workload::TraceFormat& format = {}) {
  return read(text, format).requests;
}
std::string refusal(const std::string& text, const workload::TraceFormat& format = {}) {
  return failure_of([&] { trace(text, format); });
}
std::string notes(const std::string& text) { return fmt::format("{}", fmt::join(read(text).notes, " ")); }
double span(const std::string& text, const workload::TraceFormat& format = {}) {
  return trace(text, format).back().arrival.value;
}

/// 41 lines, in which {0} counts from 0, {1} rises by `step` from 0, and {2} is a duration of under a second.
std::string lines(const std::string& pattern, double step = 1.5) {
  std::mt19937 random(1);
  std::string text;
  for (int i = 0; i <= 40; ++i)
    text += fmt::format(fmt::runtime(pattern), i, i * step, static_cast<double>(random() % 100) / 100) + "\n";
  return text;
}

std::string two_times(const std::string& first, const std::string& second) {
  return "TIMESTAMP;ContextTokens;GeneratedTokens\n" + first + ";1;1\n" + second + ";1;1\n";
}

TEST(Trace, RequestsAreSortedAndKeepTheirMicroseconds) {
  const workload::RequestTrace requests = trace(azure +
                                                "2024-02-29 23:59:59.9999960,30,3\r\n"
                                                "2024-03-01 00:00:01.0000000,50,5\r\n"
                                                "2024-02-29 23:59:59.9999900,10,1\r\n");
  ASSERT_EQ(requests.size(), 3);
  EXPECT_EQ(requests[0].arrival.value, 0);
  EXPECT_EQ(requests[0].prompt_tokens, 10);
  EXPECT_NEAR(requests[1].arrival.value, 6e-6, 1e-10);
  EXPECT_NEAR(requests[2].arrival.value, 1.00001, 1e-10);
  EXPECT_EQ(requests[2].output_tokens, 5);
  EXPECT_EQ(requests.mean_prompt_tokens(), 30);
  EXPECT_EQ(requests.mean_output_tokens(), 3);
  EXPECT_EQ(requests.longest().prompt_tokens, 50);
}

TEST(Trace, AZoneNeedsDigitsAfterItsSign) {
  for (const char* time : {"2024-05-10 06:17:03-:3", "2024-05-10 06:17:03-", "2024-05-10 06:17:03-5x"})
    EXPECT_THAT(failure_of([&] { workload::TimestampParser().parse(time); }), HasSubstr("is not a time"));
}

TEST(Trace, TimesComeInManyForms) {
  for (const auto& [first, second] : std::to_array<std::pair<const char*, const char*>>(
           {{"2024-05-10T10:00:00Z", "2024-05-10 12:00:01.5+02:00"},
            {"2024-05-10 10:00:00 UTC", "2024-05-10T04:30:01.5-0530"},
            {"2024-05-10 10:00:00 UTC", "2024-05-10 05:00:01.5 GMT-5"},
            {"2024-05-10 23:59:59+00", "2024/05/11 01:00:00.5 +0100"},
            {"5/10/2024 11:59:59 AM", "5/10/2024 12:00:00.5 PM"},
            {"5/13/24 11:59:59 pm", "5/14/24 12:00:00.5 am"},
            {"12/05/2024 23:59:59", "13/05/2024 00:00:00.5"},
            {"30.05.2024 10:00:00", "30.05.2024 10:00:01,5"},
            {"31/Dec/2023:23:59:59 +0000", "01/Jan/2024:00:00:00.5 +0000"},
            {"Fri, 10 May 2024 23:59:59 GMT", "May 11, 2024 00:00:00.5"},
            {"23:59:59", "00:00:00.5"},
            {"59:59.0", "00:00.5"},
            {"45422.5", "45422.5000173611"},
            {"7", "8,5"},
            {"0,250", "1,750"},
            {"1715335200", "1715335201.5"},
            {"1715335200000", "1715335201500"},
            {"1715335200000000", "1715335201500000"},
            {"1715335200000000000", "1715335201500000000"}}))
    EXPECT_NEAR(span(two_times(first, second)), 1.5, 1e-5) << first;
  EXPECT_EQ(span("Date,Time,isl,osl\n2024-05-10,10:00:00,1,1\n2024-05-12,10:00:01,1,1\n"), 2 * 86400 + 1);
}

TEST(Trace, AnAmbiguousOrderOfDatesIsAskedFor) {
  const std::string text = two_times("03/04/2025 12:00:00", "04/04/2025 12:00:00");
  EXPECT_THAT(refusal(text),
              AllOf(HasSubstr("trace.csv:3:1"), HasSubstr("'trace_date_order' to mdy or dmy")));
  EXPECT_EQ(span(text, {.date_order = workload::DateOrder::DayFirst}), 86400);
  EXPECT_EQ(span(text, {.date_order = workload::DateOrder::MonthFirst}), 31 * 86400);
  EXPECT_EQ(span(two_times("25-03-04 12:00:00", "25-03-06 12:00:00"),
                 {.date_order = workload::DateOrder::YearFirst}),
            2 * 86400);
  EXPECT_THAT(refusal(two_times("13/04/2025 12:00:00", "04/14/2025 12:00:00")), HasSubstr("another order"));
  EXPECT_THAT(refusal(two_times("13/04/2025 12:00:00", "14/04/2025 12:00:00"),
                      {.date_order = workload::DateOrder::MonthFirst}),
              HasSubstr("is no date in the order mdy"));
}

TEST(Trace, OtherToolsNameTheColumnsOtherwise) {
  for (const char* text :
       {"arrived_at,num_prefill_tokens,num_decode_tokens\n1,10,20\n3.5,30,40\n",
        "Timestamp,Elapsed time,Request tokens,Response tokens,Total tokens\n1,9,10,20,30\n3.5,4,30,40,70\n",
        "My \"best\" trace\noutput_tokens\tinput_tokens\ttime (ms)\n20\t10\t0\n40\t30\t2500\n",
        "inter_arrival_s,isl,osl\n9,10,20\n1,0,0\n1.5,30,40\n",
        "prompt,prompt_tokens,output_tokens,t\n\"Hi,\nthere\",10,20,0\n5\" disk,30,40,2.5\n"}) {
    const workload::RequestTrace requests = trace(text);
    ASSERT_EQ(requests.size(), 2) << text;
    EXPECT_DOUBLE_EQ(requests[1].arrival.value, 2.5) << text;
    EXPECT_EQ(requests[1].prompt_tokens, 30) << text;
    EXPECT_EQ(requests[1].output_tokens, 40) << text;
  }
}

TEST(Trace, ArrivalsGoByManyHeadings) {
  for (const std::string& heading :
       split("sent_at,Send Time,submitted,received_at,createdAt,start,request_start_time,enqueue_ts,ts,t,"
             "offset_s,Arrival time (s),req_timestamp,epoch,time_since_start,timestamps",
             ','))
    EXPECT_EQ(span(heading + ",isl,osl\n" + lines("{1},5,5")), 60) << heading;
  for (const std::string& heading : split("timestamp_ms,sentAtMs,arrival [millis],TIMEMS,unix_ms", ','))
    EXPECT_EQ(span(heading + ",isl,osl\n" + lines("{1},5,5", 1500)), 60) << heading;
  EXPECT_EQ(span("time (µs),isl,osl\n" + lines("{1},5,5", 1.5e6)), 60);
  EXPECT_EQ(span("arrival_min,isl,osl\n" + lines("{1},5,5")), 3600);
}

TEST(Trace, ADurationIsNeverTakenForAnArrival) {
  for (const char* duration : {"request_time", "time", "latency_ms", "queue_time", "response_time"})
    EXPECT_EQ(span(duration + (",start_time,isl,osl\n" + lines("{2},{1},5,5"))), 60) << duration;
  for (const char* duration : {"request_time", "time", "send_time", "elapsed"})
    EXPECT_THAT(refusal(duration + (",isl,osl\n" + lines("{2},5,5"))), HasSubstr("'trace_time_column'"))
        << duration;
  EXPECT_THAT(refusal("time,isl,osl\n" + lines("0.8,5,5")), HasSubstr("may be durations"));
  EXPECT_EQ(span("request_time,isl,osl\n" + lines("17153352{0:02},5,5")), 40);
}

TEST(Trace, DoubtfulColumnsAreAskedFor) {
  const std::string two = "created_at,started_at,isl,osl\n" + lines("{0},{1},5,5");
  EXPECT_THAT(refusal(two), AllOf(HasSubstr("trace.csv:1:2"), HasSubstr("'created_at' and 'started_at'"),
                                  HasSubstr("'trace_time_column'")));
  EXPECT_EQ(span(two, {.time_column = "Started At"}), 60);
  EXPECT_EQ(span(two, {.time_column = "none"}), 0);
  EXPECT_EQ(span(two, {.gap_column = "created_at"}), 40 * 41 / 2);
  EXPECT_THAT(refusal(two, {.time_column = "startd_at"}), HasSubstr("did you mean 'started_at'?"));
  EXPECT_EQ(span("started_at,arrival_time,isl,osl\n" + lines("{0},{1},5,5")), 60);

  for (const char* text : {"zeit", "finished_at", "secs"})
    EXPECT_THAT(refusal(text + (",isl,osl\n" + lines("{1},5,5"))), HasSubstr("is when requests arrive"))
        << text;
  for (const char* gaps : {"delta", "wait", "request_ms", "arrival"})
    EXPECT_THAT(refusal(gaps + (",isl,osl\n" + lines("{2},5,5"))), HasSubstr("'trace_time_column'")) << gaps;
  const std::string nested =
      lines(R"({{"timing": {{"start": {1}}}, "usage": {{"prompt_tokens": 5, "completion_tokens": 6}}}})");
  EXPECT_THAT(refusal(nested), HasSubstr("whether 'timing.start' is when"));
  EXPECT_EQ(span(nested, {.time_column = "timing.start"}), 60);
  EXPECT_EQ(span("pd_ratio,temperature,isl,osl\n" + lines("{2},0.7,5,5")), 0);
  EXPECT_THAT(refusal("x,isl,osl\n2024-05-10 10:00:00,5,5\n"), HasSubstr("whether 'x' is when"));

  const std::string lengths = "input_tokens,context_tokens,answer\n1,2,3\n";
  EXPECT_THAT(refusal(lengths, {.output_column = "answer"}), HasSubstr("'trace_prompt_column'"));
  EXPECT_THAT(refusal(lengths, {.prompt_column = "context_tokens"}), HasSubstr("'trace_output_column'"));
  EXPECT_EQ(trace(lengths, {.prompt_column = "context_tokens", .output_column = "answer"})[0].prompt_tokens,
            2);
}

TEST(Trace, JsonLinesTakeTheUnitOfTheirFormat) {
  const auto json = [](const std::string& more, double step) {
    return lines(R"({{"timestamp": {1}, "input_length": 5, "output_length": "6")" + more + "}}\n", step);
  };
  EXPECT_EQ(span(json(R"(, "hash_ids": [0, 1])", 1500)), 60);
  EXPECT_EQ(span(json("", 1500)), 60);
  EXPECT_EQ(span(json(R"(, "chat_id": {0}, "hash_ids": [0])", 1.5)), 60);
  EXPECT_EQ(span(json(R"(, "chat_id": {0})", 2)), 80);
  for (const double step : {1.5, 2.0}) {
    EXPECT_THAT(refusal(json("", step)),
                AllOf(HasSubstr("seconds or milli"), HasSubstr("'trace_time_unit'")));
    EXPECT_EQ(span(json("", step), {.time_unit = workload::TimeUnit::Second}), 40 * step);
  }
  EXPECT_THAT(refusal("{\"isl\": 1, \"osl\": 1}\n{\"isl\": 1, \"osl\": 1, \"timestamp\": 5}"),
              AllOf(HasSubstr("trace.csv:1:"), HasSubstr("no number for 'timestamp'")));
}

TEST(Trace, ADoubtfulUnitIsAskedFor) {
  for (const std::string& rows :
       {lines("{1},5,5", 1500), lines("520000000{0:02},5,5"), lines("45422.5{0:04},5,5")})
    EXPECT_THAT(refusal("arrival,isl,osl\n" + rows), HasSubstr("'trace_time_unit'")) << rows;
  EXPECT_THAT(refusal("timestamp,input_length,output_length\n" + lines("{1},5,5", 50)),
              HasSubstr("seconds or milliseconds"));
  EXPECT_EQ(
      span("arrival,isl,osl\n" + lines("{1},5,5", 1500), {.time_unit = workload::TimeUnit::Millisecond}), 60);
  EXPECT_EQ(span("Timestamp,Request tokens,Response tokens\n" + lines("{1},5,5", 1500)), 60'000);
}

TEST(Trace, LengthsAloneArriveTogetherInTheirOrder) {
  const std::string text = "prompt_tokens,output_tokens\n\"4,096\",2\n1,1\n";
  EXPECT_EQ(trace(text)[0].prompt_tokens, 4096);
  EXPECT_EQ(span(text), 0);
  EXPECT_THAT(notes("n,id,latency_ms,isl,osl\n" + lines("{0},{1},{2},5,5", 3)),
              AllOf(HasSubstr("41 requests and no column of arrival times"),
                    HasSubstr("Not used: 'n', 'id', 'latency_ms'.")));
}

TEST(Trace, EveryRowIsReadOrCounted) {
  const std::string header = "id,timestamp,isl,osl\n";
  EXPECT_THAT(
      read(header + "#1,0,5,5\n# a remark, with, many, commas, in it\n2,1,0,5\n3,,5,0\n" + header +
           "#4,2.5,5,5\nTotal,,15,15\n")
          .notes,
      testing::UnorderedElementsAre(
          "The trace trace.csv has 2 requests over 2.5 s. Arrivals are from 'timestamp', read as "
          "seconds, the default of 'trace_time_unit'. Lengths are from 'isl' and 'osl'. Not used: 'id'.",
          HasSubstr("1 row starting with '#', taken for comments (line 3)"),
          HasSubstr("2 rows with 0 tokens, taken for failed requests (the first is line 4)"),
          HasSubstr("1 row repeating the header (line 6)"), HasSubstr("1 row of totals")));
  EXPECT_THAT(notes("timestamp,isl,osl\n0,5,5\n#1,5,5\n"), HasSubstr("1 row starting with '#'"));
  EXPECT_EQ(trace("isl,osl\n1,2\n3,4\n5,6\n9,12\n").size(), 3);
  for (const char* label : {"Total", "Average"})
    EXPECT_EQ(span(header + "1,0,5,5\n2,4,5,5\n" + label + ",9,5,5"), 4) << label;
  EXPECT_EQ(trace("task,timestamp,isl,osl\nsum,0,5,5\ncount,1,5,5\nTotal War,2,5,5\n").size(), 3);
  for (const char* row : {"#REF!,5,5", "1,#N/A,5", "#VALUE!,#VALUE!,#VALUE!"})
    EXPECT_THAT(refusal(std::string("timestamp,isl,osl\n0,5,5\n") + row),
                AllOf(HasSubstr("trace.csv:3:"), HasSubstr("a spreadsheet's error")));
}

TEST(Trace, ErrorsGiveThePlaceAndTheCause) {
  const std::string start = azure + "2024-05-10 10:00:00,1,1\n";
  EXPECT_THAT(refusal(start + "2024-05-10 10:00:01,-5,1"),
              AllOf(HasSubstr("trace.csv:3:2"), HasSubstr("'ContextTokens' cannot be -5")));
  EXPECT_THAT(refusal(start + "2024-05-10 10:00:01,5"), HasSubstr("this cell is empty"));
  for (const char* time : {"2024-02-30 10:00:01", "2024-05-10 24:00:01", "2024-05-10 10:61:01", "12.5"})
    EXPECT_THAT(refusal(start + time + ",5,1"), HasSubstr("is not a time")) << time;
  EXPECT_THAT(refusal(start + "5/10/2024 10:01,5,1"), HasSubstr("has no seconds"));
  EXPECT_THAT(refusal(azure + "2024-05-10,5,1"), HasSubstr("no time of day"));
  EXPECT_THAT(refusal(start + "10:00:01,5,1"), HasSubstr("other parts"));
  EXPECT_THAT(refusal(start + "2042-05-10 10:00:01,5,1"), HasSubstr("over a year"));
  EXPECT_THAT(refusal(azure), HasSubstr("no request"));
  EXPECT_THAT(refusal(""), HasSubstr("tokens of each prompt"));
  EXPECT_THAT(refusal("time,input_tokens,answer\n0,1,1\n"), HasSubstr("tokens of each output"));
  EXPECT_THAT(refusal("{\"isl\": 1, \"osl\": 1}\n{\"isl\": 1, \"os"), HasSubstr("trace.csv:2:1"));
  EXPECT_THAT(refusal("{\"isl\": 1, \"osl\": 1}\n{\"isl\": 1}"), HasSubstr("no number for 'osl'"));
}

TEST(Trace, MoreThanAMillionRowsLoad) {
  std::string text = "isl,osl\n";
  for (int row = 0; row < 1'100'000; ++row) text += "1,1\n";
  EXPECT_EQ(trace(text).size(), 1'100'000);
  static_assert(sizeof(workload::Request) == 16);
}

TEST(Trace, ThereIsALimit) {
  EXPECT_THAT(refusal("isl,osl\n" + std::string(workload::trace_line_limit, '\n')),
              HasSubstr("limit of 50,000,000 lines"));
  EXPECT_THAT(refusal(R"({"isl": 1, "osl": 1, "ids": )" + std::string(5 << 20, '[')),
              AllOf(HasSubstr(":1:"), HasSubstr("limit of 4 MiB")));
}

TEST(Trace, KeysSettleItAndResultsSayWhatWasTaken) {
  const TempFolder folder;
  const std::string keys = "trace=" + folder.write("t.csv", "zeit,ein,aus\n" + lines("{1},50,5", 1500)) +
                           ",trace_prompt_column=ein,trace_output_column=aus,trace_time_column=zeit";
  const std::string run = "run --chip l4 --model llama-3.2-1b --chips 1 --arg ";
  expect_refusal(run + keys, 2, "'trace_time_unit'");
  expect_refusal(run + "trace_time_unit=ms", 2, "needs a 'trace'");
  const Json result = ask(run + keys + ",trace_time_unit=ms");
  EXPECT_NEAR(result["requests_per_s"].get<double>(), 1 / 1.5, 0.02);
  EXPECT_THAT(result["notes"].dump(),
              HasSubstr("41 requests over 60 s. Arrivals are from 'zeit', read as milliseconds"));
}

TEST(Trace, JobsAndVariantsShareOneCopy) {
  const TempFolder folder;
  const std::string path = folder.write("t.csv", "timestamp,isl,osl\n" + lines("{1},5,5"));
  const study::StudySet studies = study::parse_study_set(read_file(folder.write(
      "s.yaml",
      "workloads: [{model: llama-3.2-1b, trace: t.csv}]\ndesigns: [l4]\nvary: {workload.rate: [1, 2]}")));
  const workload::Job copy = studies.variants[0].jobs[0];
  EXPECT_EQ(copy.trace.begin(), studies.variants[1].jobs[0].trace.begin());
  EXPECT_EQ(studies.files.count(path), 1);
}

}  // namespace
}  // namespace tcosim::test
