# Google's TPU recipes: the fastest published step of each job, with experts forced into balance.
source: AI-Hypercomputer/tpu-recipes
software: maxtext-xla
