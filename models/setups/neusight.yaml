# NeuSight: events around one eager call.
overhead: {estimate: 30 us, range: [25 us, 35 us], source: "its smallest kernels"}
warm: {value: all, source: "sitar-lab/NeuSight"}
