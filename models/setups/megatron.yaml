# NVIDIA's Megatron-Bridge: the fastest published step of each job, with experts forced into balance.
source: the performance summaries of Megatron-Bridge
software: megatron-core
