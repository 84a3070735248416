# The shared settings. Each figure's module adds the schema of its own entry.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  count: &count {type: integer, minimum: 1}
  two: &two {type: integer, minimum: 2}
  positive: &positive {type: number, exclusiveMinimum: 0}
  name: &name {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9.-]*$"}
  section: &section {type: object, additionalProperties: false}
  model: &model
    <<: *section
    required: [name]
    properties:
      name: *name
      source: {type: string, minLength: 1}
      revision: {type: string, minLength: 1}
  word: &word {type: string, minLength: 1}
  text: &text {path: *word, field: *word, encoding: *word, dtype: *word, every: *count}
<<: *section
properties:
  seed: {type: integer, minimum: 0}
  device: {enum: [auto, cpu, cuda, torch-cpu]}
  figures: {type: array, minItems: 1}
  corpus:
    <<: *section
    properties:
      <<: *text
      version: {type: string}
  models: {type: array, minItems: 1, items: *model}
  own:
    <<: *section
    properties:
      models: {type: array, items: {<<: *model, required: [name, source]}}
      corpora:
        type: array
        items: {<<: *section, required: [name, path], properties: {<<: *text, name: *name}}
      arrays:
        type: array
        items:
          <<: *section
          required: [name, path]
          properties:
            name: *name
            path: *word
            kind: {enum: [samples, covariance, eigenvalues]}
            key: *word
            mask: *word
            feature_axis: {type: integer}
            column: *word
            drop: {type: array, items: *word}
            decimal: {enum: [".", ","]}
            encoding: *word
            n_samples: *count
            dim: *count
            keep_order: {type: boolean}
            absolute: {type: boolean}
      images: {type: [string, "null"], minLength: 1}
  gaussian:
    <<: *section
    properties:
      alpha: {<<: *positive, maximum: 4}
  zipf:
    <<: *section
    properties:
      vocabulary: *two
      exponent: *positive
      shift: {type: number, minimum: 0}
      documents: *count
      length: *two
      classes: *count
      persistence: {type: number, minimum: 0, maximum: 1}
  random_embedding:
    <<: *section
    properties:
      width: *two
  contexts:
    <<: *section
    properties:
      length: *two
      projection: *two
      draws: *count
  random_features:
    <<: *section
    properties:
      inputs_per_feature: *positive
  training:
    <<: *section
    properties:
      vocabulary: {type: integer, minimum: 256}
      width: {type: integer, minimum: 32}
      layers: *count
      heads: *count
      length: *two
      batch: *count
      steps: *count
      learning_rate: *positive
      held_out_sequences: *count
      checkpoints: *count
  extraction:
    <<: *section
    properties:
      tokens: {type: integer, minimum: 256}
      length: *two
      shards: *count
      skip_positions: {type: integer, minimum: 0}
