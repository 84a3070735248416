# Every figure, small, with no download: snakemake --cores 2 --configfile config/quick.yaml
explorer:
  layer: {alphas: [1.0, 1.31, 2.0], activations: [y, y^2, relu], widths: [100, 1000], inputs: 2000}
  depth: {activations: [relu], widths: [64, 256], depth: 3, inputs: 256}
corpus: {every: 6}
models: [{name: small}]
zipf: {vocabulary: 4000, documents: 40}
random_embedding: {width: 256}
contexts: {draws: 2}
training: {vocabulary: 2048, width: 96, layers: 2, length: 64, steps: 160, learning_rate: 0.003, checkpoints: 5}
extraction: {tokens: 8192, length: 64}

token_zipf:
  fit: {window: [1, 1000]}
token_random_embedding:
  measure: {widths: [96, 384, 1536]}
mlp_depth:
  measure: {width: 256, depth: 4, samples: 2048}
feature_extension:
  measure: {inputs: 20, width: 400}
monomials:
  measure: {width: 500, sampled: [y^2], samples: 16384, top: 20000}
  fit: {window: [10, 100]}
activations:
  measure: {widths: [500], draws: 2}
  fit: {window: [10, 100]}
width_as_samples:
  measure: {widths: [250, 1000], draws: 9}
two_logarithms:
  measure: {sample_sizes: [500, 1000, 2000], widths: [100, 200]}
finite_width:
  measure: {width: 400, other_alphas: [0.8], other_width: 200}
exponent_transfer:
  measure: {activations: [y, y^2, y^3], alphas: [0.68, 1.31, 2], width: 400}
training_dynamics:
  measure: {tokens: 4096}
trained_weights:
  measure: {activations: [relu], width: 128, samples: 4096}
  fit: {window: [20, 60]}
depth_variants:
  measure: {width: 128, depth: 6, inputs: 128}
  fit: {window: [6, 24]}
attention_context:
  measure: {length: 32, key_dim: 64, value_dim: 16, windows: 4096}
  fit: {window: [1, 128]}
input_universality:
  measure: {projection: 16, width: 192, samples: 4096}
  fit: {window: [6, 48]}
activation_tails:
  measure: {alphas: [1.31, 4], features: 1024, draws: 2, widths: [64, 128, 256]}
image_layers:
  measure: {sketches: [4000, 1200, 400, 400], patch: 8, patches: 16384, width: 192, samples: 2048, inputs: 128}
  fit: {window: [1, 40]}
estimator_accuracy:
  measure: {dim: 128, draws: 6, window: [6, 32]}
learning_curves:
  measure: {dim: 2048, steps: 1024}
real_learning_curves:
  measure: {rows: 4096}
