# SGLang: a server that puts prompts first, on kernels like vLLM's.
source: "its policy is recalled from its sources"
include: vllm
server:
  chunk_tokens: 8192
  mixes_phases: false
  each_step: {fitted: 93.2 us, range: [10 us, 3 ms]}
  each_request: {fitted: 29.6 us, range: [0.5 us, 100 us]}
  each_eager_launch: {estimate: 55 us, range: [10 us, 100 us], source: "its measured prompts are too long to show this"}
