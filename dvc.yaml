# The stages' code is in the installed package. `index` writes a hash of each stage's code to
# data/stamps, so an upgrade re-runs just the stages that it touches.
stages:
  index:
    cmd: exec sh run-stage index
    always_changed: true
    meta: {outburst: 2}
    outs:
      - data/stamps
      - data/clips/corpus
      - data/clips/recordings.parquet
      - data/bursts/corpus
      - data/bursts/recordings.parquet

  preprocess-clips:
    cmd: exec sh run-stage preprocess
    deps:
      - data/stamps/preprocess-clips
      - data/clips/recordings.parquet
    params: [clips.audio, clips.augment]
    outs:
      - data/clips/audio

  extract-clips:
    cmd: exec sh run-stage extract clips
    deps:
      - data/stamps/extract-clips
      - data/clips/audio
    params: [clips.features]
    outs:
      - data/clips/features

  train-clips:
    cmd: exec sh run-stage train clips
    deps:
      - data/stamps/train-clips
      - data/clips/corpus
      - data/clips/audio
      - data/clips/features
    params: [train, split, clips.head]
    outs:
      - models/clips
      - data/clips/fits
      - data/clips/outputs.parquet
      - reports/clips/curves.csv:
          cache: false

  evaluate-clips:
    cmd: exec sh run-stage evaluate clips
    deps:
      - data/stamps/evaluate-clips
      - data/clips/corpus
      - data/clips/outputs.parquet
    params: [report.by, report.team, report.submission]
    outs:
      - data/clips/scores.parquet
      - data/clips/tallies.npz
      - reports/clips/scores.csv
      - reports/clips/predictions.csv
    metrics:
      - reports/clips/metrics.json:
          cache: false

  extract-bursts:
    cmd: exec sh run-stage extract bursts
    deps:
      - data/stamps/extract-bursts
      - data/bursts/recordings.parquet
    params: [bursts.features]
    outs:
      - data/bursts/features

  labels-bursts:
    cmd: exec sh run-stage labels
    deps:
      - data/stamps/labels-bursts
      - data/bursts/corpus
      - data/bursts/features
    params: [bursts.labels, bursts.corpus.combine]
    outs:
      - data/bursts/labels

  train-bursts:
    cmd: exec sh run-stage train bursts
    deps:
      - data/stamps/train-bursts
      - data/bursts/corpus
      - data/bursts/labels
      - data/bursts/features
    params: [train, split, bursts.head, bursts.labels]
    outs:
      - models/bursts
      - data/bursts/outputs.parquet
      - reports/bursts/curves.csv:
          cache: false

  evaluate-bursts:
    cmd: exec sh run-stage evaluate bursts
    deps:
      - data/stamps/evaluate-bursts
      - data/bursts/corpus
      - data/bursts/outputs.parquet
    params: [report.by]
    outs:
      - data/bursts/scores.parquet
      - data/bursts/tallies.npz
      - reports/bursts/scores.csv
      - reports/bursts/predictions.csv
    metrics:
      - reports/bursts/metrics.json:
          cache: false

  extract-analyses:
    foreach: ${analyses}
    do:
      cmd: exec sh run-stage extract_analyses ${item}
      deps:
        - data/stamps/extract_analyses-clips
        - data/stamps/extract-clips
        - data/clips/corpus
        - data/clips/audio
      params: [clips.features]
      outs:
        - data/clips/analyses/${item}
  analyses:
    foreach: ${analyses}
    do:
      cmd: exec sh run-stage analyses ${item}
      deps:
        - data/stamps/analyses-clips
        - data/clips/analyses/${item}
        - data/clips/corpus
        - data/clips/features
        - data/clips/fits
        - data/clips/outputs.parquet
        - models/clips
      params: [train, split, clips.head]
      outs:
        - reports/clips/analyses/${item}
  report:
    cmd: exec sh run-stage report
    deps:
      - data/stamps/report
      - data/clips/corpus
      - data/clips/audio
      - data/clips/outputs.parquet
      - data/clips/scores.parquet
      - models/clips
      - reports/clips/curves.csv
      - reports/clips/analyses
      - data/bursts/corpus
      - data/bursts/outputs.parquet
      - data/bursts/scores.parquet
      - models/bursts
      - reports/bursts/curves.csv
    params: [train, split, report.audio, analyses]
    outs:
      - reports/index.html

  tables:
    foreach: ${tables}
    do:
      cmd: exec sh run-stage tables ${item}
      deps:
        - data/stamps/tables-${item}
        - data/${item}/corpus
        - data/${item}/outputs.parquet
        - data/${item}/scores.parquet
        - reports/${item}/curves.csv
      params:
        - train
        - ${item}.features
        - ${item}.head
      outs:
        - data/${item}/all-features
        - reports/${item}/paper

plots:
  - clips loss:
      x: epoch
      y:
        reports/clips/curves.csv: [train_loss, val_loss]
  - bursts loss:
      x: epoch
      y:
        reports/bursts/curves.csv: [train_loss, val_loss]
