#include "tcosim/importers/trace.hpp"

#include "support/support.hpp"

namespace tcosim::test {
namespace {

const std::string azure = "TIMESTAMP,ContextTokens,GeneratedTokens\r\n";

std::vector<Request> trace(const std::string& text) {
  return read_trace(TempFolder().write("trace.csv", text));
}
std::string refusal(const std::string& text) {
  return failure_of([&] { trace(text); });
}

double gap(const std::string& first, const std::string& second) {
  return trace("TIMESTAMP;ContextTokens;GeneratedTokens\n" + first + ";1;1\n" + second + ";1;1\n")[1]
      .arrival.value;
}

TEST(Trace, RequestsAreSortedAndKeepTheirMicroseconds) {
  const std::vector<Request> requests = trace(azure +
                                              "2024-02-29 23:59:59.9999960,30,3\r\n"
                                              "2024-03-01 00:00:01.0000000,50,5\r\n"
                                              "2024-02-29 23:59:59.9999900,10,1\r\n");
  ASSERT_EQ(requests.size(), 3);
  EXPECT_EQ(requests[0].arrival.value, 0);
  EXPECT_EQ(requests[0].prompt_tokens, 10);
  EXPECT_NEAR(requests[1].arrival.value, 6e-6, 1e-10);
  EXPECT_NEAR(requests[2].arrival.value, 1.00001, 1e-10);
  EXPECT_EQ(requests[2].output_tokens, 5);
}

TEST(Trace, TimesComeInManyForms) {
  for (const auto& [first, second] : std::to_array<std::pair<const char*, const char*>>(
           {{"2024-05-10T10:00:00Z", "2024-05-10 12:00:01.5+02:00"},
            {"2024-05-10 10:00:00 UTC", "2024-05-10T04:30:01.5-0530"},
            {"5/10/2024 11:59:59 AM", "5/10/2024 12:00:00.5 PM"},
            {"5/10/24 23:59:59", "5/11/24 0:00:00.5"},
            {"10/05/2024 23:59:59", "11/05/2024 00:00:00.5"},
            {"30.05.2024 10:00:00", "30.05.2024 10:00:01,5"},
            {"23:59:59", "00:00:00.5"},
            {"59:59.0", "00:00.5"},
            {"45422.5", "45422.5000173611"},
            {"7", "8,5"},
            {"1715335200", "1715335201.5"},
            {"1715335200000", "1715335201500"}}))
    EXPECT_NEAR(gap(first, second), 1.5, 1e-5) << first;
}

TEST(Trace, OtherToolsNameTheColumnsOtherwise) {
  for (const char* text : {"arrived_at,num_prefill_tokens,num_decode_tokens\n1,10,20\n3.5,30,40\n",
                           "Timestamp,Model,Request tokens,Response tokens,Total "
                           "tokens\n1,a,10,20,30\n2,a,9,0,9\n3.5,b,30,40,70\n",
                           "My trace\noutput_tokens\tinput_tokens\ttime (ms)\n20\t10\t0\n40\t30\t2500\n",
                           "inter_arrival_s,isl,osl\n9,10,20\n1,0,0\n1.5,30,40\n",
                           R"({"timestamp": "0", "input_length": "10", "output_length": "20"})"
                           "\n"
                           R"({"timestamp": "2500", "input_length": "30", "output_length": "40"})",
                           R"({"timestamp": 0, "input_length": 10, "output_length": 20, "hash_ids": [0, 1]})"
                           "\n\n"
                           R"({"output_length": 40, "timestamp": 2500, "input_length": 30})"}) {
    const std::vector<Request> requests = trace(text);
    ASSERT_EQ(requests.size(), 2) << text;
    EXPECT_DOUBLE_EQ(requests[1].arrival.value, 2.5) << text;
    EXPECT_EQ(requests[1].prompt_tokens, 30) << text;
    EXPECT_EQ(requests[1].output_tokens, 40) << text;
  }
}

TEST(Trace, LengthsAloneArriveTogetherInTheirOrder) {
  const std::vector<Request> requests = trace("prompt_tokens,output_tokens\n\"4,096\",2\n1,1\n");
  EXPECT_EQ(requests[0].prompt_tokens, 4096);
  EXPECT_EQ(requests[1].arrival.value, 0);
}

TEST(Trace, ErrorsGiveThePlaceAndTheCause) {
  const std::string start = azure + "2024-05-10 10:00:00,1,1\n";
  EXPECT_THAT(refusal(start + "2024-05-10 10:00:01,-5,1"),
              AllOf(HasSubstr("trace.csv:3:2"), HasSubstr("'ContextTokens' cannot be -5")));
  EXPECT_THAT(refusal(start + "2024-05-10 10:00:01,5"), HasSubstr("this cell is empty"));
  EXPECT_THAT(refusal(start + "2024-02-30 10:00:01,5,1"), HasSubstr("is not a time"));
  EXPECT_THAT(refusal(start + "12.5,5,1"), HasSubstr("is not a time"));
  EXPECT_THAT(refusal(start + "5/10/2024 10:01,5,1"), HasSubstr("has no seconds"));
  EXPECT_THAT(refusal(start + "2042-05-10 10:00:01,5,1"), HasSubstr("over a year"));
  EXPECT_THAT(refusal(azure), HasSubstr("no request"));
  EXPECT_THAT(refusal(""), HasSubstr("tokens of each prompt"));
  EXPECT_THAT(refusal("time,input_tokens,answer\n0,1,1\n"), HasSubstr("tokens of each output"));
  EXPECT_THAT(refusal("sent_time,isl,osl\n0,1,1\n"), HasSubstr("whether 'sent_time' is when"));
  EXPECT_THAT(refusal("{\"isl\": 1, \"osl\": 1}\n{\"isl\": 1, \"os"), HasSubstr("trace.csv:2:1"));
  EXPECT_THAT(refusal("{\"isl\": 1, \"osl\": 1}\n{\"isl\": 1}"), HasSubstr("no number for 'osl'"));
}

TEST(Trace, ThereIsALimit) {
  std::string text = "isl,osl\n";
  for (std::size_t row = 0; row <= request_limit; ++row) text += "1,1\n";
  EXPECT_THAT(refusal(text), AllOf(HasSubstr(":1000002:"), HasSubstr("limit of 1,000,000 requests")));
  EXPECT_THAT(refusal(R"({"isl": 1, "osl": 1, "ids": )" + std::string(5 << 20, '[')),
              AllOf(HasSubstr(":1:"), HasSubstr("limit of 4 MiB")));
}

}  // namespace
}  // namespace tcosim::test
