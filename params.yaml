# Outburst's docs/settings.md explains every setting.
# A comment or empty line right after a list breaks this file once `dvc exp run -S` empties it.
# `tables` is [clips], [bursts] or both: the papers' tables and figures.
# `analyses` takes any of layers, cues, noise, amount, labels and transfer.
tables: []
analyses: []
train:  # both tasks
  lr: 0.002
  epochs: 30
  seed: 0
  repeats: 1  # seeds to run; scores are their mean
  patience: 4
  weight_decay: 0.3
  average_weights: true
  balance_corpora: true

split:
  folds: 0  # 0 is the corpus's own protocol; 2 or more is speaker-disjoint cross-validation
  by: speaker
  no_speakers: false
  allow_leaks: false
  validation: 0.15
  seed: 0

clips:
  corpus:
    path: synthetic-demo
    targets: []
    classes: []
    channel:
    combine: mean
  audio:
    seconds: 3.5
    pad: false
    trim: voice
    trim_db: 40
    pauses: keep
  augment:
    degraded: 1
    noise:
    copies: 0
    cents: 300
    tempo: 0.2
    seed: 0
  features:
    speech:
      use: true
      model: openai/whisper-base
      layers: [1, 2, 3, 4]
      stride: 4
    image:
      use: false
      model: timm/vit_small_patch16_224.dino
      bands: 128
      hop: 256
      log: true
      by_band: true
      resize: 0
    egemaps:  # openSMILE's licence is non-commercial
      use: false
  head:
    network: sra-ta
    attention: true
    temporal: true
    width: 256
    merge: 4
    towers: [256]
    dropout: 0.6
    bounded: false
    with_linear: true
    gate: true
    rejoin: true
    balance_classes: false
    smoothing: 0.1
    standardise: true
    centre: none
    start_from:
    other_speakers: false
    batch: 64
    fine_tune: 0
    fine_tune_rate: 0.1

bursts:
  corpus:
    path: synthetic-demo
    targets: []
    channel:
    combine: mean
    ratings: auto
  labels:
    delta_seconds: 0.8
    widen_seconds: 2.0
    coverage: 0.3
    threshold_on: train
    delay: 0.0  # the raters' lag in seconds, or auto
  features:
    speech:
      use: true
      model: openai/whisper-base
      layers: [2, 3, 4]
      pieces: pauses
    egemaps:  # openSMILE's licence is non-commercial
      use: false
  head:
    network: kfdcnn
    width: 32
    channels: 32
    dropout: 0.2
    feature_dropout: 0.6
    tune_decision: true
    with_linear: true
    batch: 4

report:
  audio: false  # true puts the worst clips' audio in the report; most corpora forbid sharing it
  by: []
  team: TEAM
  submission: 1

compute:  # never part of a cache key
  device: auto
  precision: auto
  store:
  cluster: none
  slurm: {}
