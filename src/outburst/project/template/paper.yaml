# What `outburst init --recipe paper` changes in params.yaml.
train: {lr: 0.0001, epochs: 100, patience: 10, weight_decay: 0.0, average_weights: false}
clips:
  audio: {pad: true, trim: level, trim_db: 60, pauses: cut}
  augment: {copies: 2, degraded: 0}
  features:
    speech: {model: facebook/hubert-large-ll60k, layers: [-1], stride: 1}
    image: {use: true, hop: 512, log: false, by_band: false, resize: 224}
  head:
    width: 0
    merge: 1
    towers: [1024, 512, 256, 64]
    dropout: 0.0
    bounded: true
    with_linear: false
    gate: false
    rejoin: false
    smoothing: 0.0
    standardise: false
    batch: 4
bursts:
  labels: {threshold_on: corpus}
  features:
    speech: {use: false}
    egemaps: {use: true}
  head: {tune_decision: false, with_linear: false, dropout: 0.0, feature_dropout: 0.0}
