# ResNet-50 v1.5, on images of 224 x 224
version: 1
name: resnet-50
dtype: bf16
operators:
  # Each convolution has a batch norm. The like blocks of a stage appear once, with their count.
  - {name: stem, kernel: conv,
     sizes: {batch: batch, height: 224, width: 224, in_channels: 3, out_channels: 64, filter_h: 7, filter_w: 7,
             pad_h: 3, pad_w: 3, stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: pool, kernel: pool,
     sizes: {batch: batch, height: 112, width: 112, channels: 64, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, stride_h: 2, stride_w: 2}}

  - {name: stage1.shortcut, kernel: conv,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 64, out_channels: 256, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1}}
  - {name: stage1.first.narrow, kernel: conv, inputs: [pool],
     sizes: {batch: batch, height: 56, width: 56, in_channels: 64, out_channels: 64, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage1.first.filter, kernel: conv,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 64, out_channels: 64, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage1.first.widen, kernel: conv, inputs: [stage1.first.filter, stage1.shortcut],
     sizes: {batch: batch, height: 56, width: 56, in_channels: 64, out_channels: 256, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}
  - {name: stage1.narrow, kernel: conv, count: 2,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 256, out_channels: 64, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage1.filter, kernel: conv, count: 2,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 64, out_channels: 64, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage1.widen, kernel: conv, inputs: [stage1.filter, stage1.first.widen], count: 2,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 64, out_channels: 256, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}

  - {name: stage2.shortcut, kernel: conv,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 256, out_channels: 512, filter_h: 1, filter_w: 1,
             stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1}}
  - {name: stage2.first.narrow, kernel: conv, inputs: [stage1.widen],
     sizes: {batch: batch, height: 56, width: 56, in_channels: 256, out_channels: 128, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage2.first.filter, kernel: conv,
     sizes: {batch: batch, height: 56, width: 56, in_channels: 128, out_channels: 128, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage2.first.widen, kernel: conv, inputs: [stage2.first.filter, stage2.shortcut],
     sizes: {batch: batch, height: 28, width: 28, in_channels: 128, out_channels: 512, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}
  - {name: stage2.narrow, kernel: conv, count: 3,
     sizes: {batch: batch, height: 28, width: 28, in_channels: 512, out_channels: 128, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage2.filter, kernel: conv, count: 3,
     sizes: {batch: batch, height: 28, width: 28, in_channels: 128, out_channels: 128, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage2.widen, kernel: conv, inputs: [stage2.filter, stage2.first.widen], count: 3,
     sizes: {batch: batch, height: 28, width: 28, in_channels: 128, out_channels: 512, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}

  - {name: stage3.shortcut, kernel: conv,
     sizes: {batch: batch, height: 28, width: 28, in_channels: 512, out_channels: 1024, filter_h: 1, filter_w: 1,
             stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1}}
  - {name: stage3.first.narrow, kernel: conv, inputs: [stage2.widen],
     sizes: {batch: batch, height: 28, width: 28, in_channels: 512, out_channels: 256, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage3.first.filter, kernel: conv,
     sizes: {batch: batch, height: 28, width: 28, in_channels: 256, out_channels: 256, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage3.first.widen, kernel: conv, inputs: [stage3.first.filter, stage3.shortcut],
     sizes: {batch: batch, height: 14, width: 14, in_channels: 256, out_channels: 1024, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}
  - {name: stage3.narrow, kernel: conv, count: 5,
     sizes: {batch: batch, height: 14, width: 14, in_channels: 1024, out_channels: 256, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage3.filter, kernel: conv, count: 5,
     sizes: {batch: batch, height: 14, width: 14, in_channels: 256, out_channels: 256, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage3.widen, kernel: conv, inputs: [stage3.filter, stage3.first.widen], count: 5,
     sizes: {batch: batch, height: 14, width: 14, in_channels: 256, out_channels: 1024, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}

  - {name: stage4.shortcut, kernel: conv,
     sizes: {batch: batch, height: 14, width: 14, in_channels: 1024, out_channels: 2048, filter_h: 1, filter_w: 1,
             stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1}}
  - {name: stage4.first.narrow, kernel: conv, inputs: [stage3.widen],
     sizes: {batch: batch, height: 14, width: 14, in_channels: 1024, out_channels: 512, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage4.first.filter, kernel: conv,
     sizes: {batch: batch, height: 14, width: 14, in_channels: 512, out_channels: 512, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, stride_h: 2, stride_w: 2, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage4.first.widen, kernel: conv, inputs: [stage4.first.filter, stage4.shortcut],
     sizes: {batch: batch, height: 7, width: 7, in_channels: 512, out_channels: 2048, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}
  - {name: stage4.narrow, kernel: conv, count: 2,
     sizes: {batch: batch, height: 7, width: 7, in_channels: 2048, out_channels: 512, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage4.filter, kernel: conv, count: 2,
     sizes: {batch: batch, height: 7, width: 7, in_channels: 512, out_channels: 512, filter_h: 3, filter_w: 3,
             pad_h: 1, pad_w: 1, with_scale: 1, with_bias: 1, activation: 1}}
  - {name: stage4.widen, kernel: conv, inputs: [stage4.filter, stage4.first.widen], count: 2,
     sizes: {batch: batch, height: 7, width: 7, in_channels: 512, out_channels: 2048, filter_h: 1, filter_w: 1,
             with_scale: 1, with_bias: 1, with_residual: 1, activation: 1}}

  - {name: mean, kernel: reduce, sizes: {m: batch, n: 49, inner: 2048}}
  - {name: classes, kernel: gemm, sizes: {m: batch, k: 2048, n: 1000, with_bias: 1}}
