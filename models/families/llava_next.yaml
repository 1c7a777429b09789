# LLaVA-NeXT: LLaVA on the tiles of a large image.
source: the defaults of its configuration class in transformers 5.17
like: llava
keys:
  image_grid_pinpoints: null
