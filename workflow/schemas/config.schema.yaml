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
<<: *section
properties:
  seed: {type: integer, minimum: 0}
  device: {enum: [auto, cpu, cuda, torch-cpu]}
  figures: {type: array, minItems: 1}
  corpus:
    <<: *section
    properties:
      version: {type: string}
      every: *count
  models: {type: array, minItems: 1, items: *model}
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
  extraction:
    <<: *section
    properties:
      tokens: {type: integer, minimum: 256}
      length: *two
      shards: *count
      skip_positions: {type: integer, minimum: 0}
