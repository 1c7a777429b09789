# Ministral of 2024: Mistral's layer, with a window in the layers that it lists.
source: the defaults of its configuration class in transformers 5.17
like: mistral
