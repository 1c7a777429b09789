# Princeton's LLMCompass: the host's time for one synchronised call.
overhead: {estimate: 30 us, range: [13 us, 51 us], source: "its smallest kernels"}
warm: {value: all, source: "PrincetonUniversity/LLMCompass"}
