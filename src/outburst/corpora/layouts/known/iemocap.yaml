name: IEMOCAP
files: 'Ses0\d[FM]_\w+_[FM]\d{3}'
prefer: [sentences/wav]
tables: {"Session*/dialog/EmoEvaluation/Ses*.txt": {}}
lines: '^\[[\d. -]+\]\t(?P<file>\w+)\t(?P<emotion>\w+)\t\[(?P<valence>[\d.]+), (?P<arousal>[\d.]+), (?P<dominance>[\d.]+)\]'
audio: .
pattern: "Ses{session:2}{}_{sex:1}{:3}"
columns: {speaker: "{session}{sex}"}
targets: [emotion]
channel: mix
map:
  emotion: {
    ang: anger, hap: happiness, exc: excitement, sad: sadness, neu: neutral, fru: frustration,
    fea: fear, sur: surprise, dis: disgust, oth: "", xxx: "",
  }
