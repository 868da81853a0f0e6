name: MSP-Podcast
files: 'MSP-PODCAST_\w+'
tables: {"[Ll]abels/labels_con[sc]ensus.csv": {}}
audio: .
columns: {emotion: EmoClass, arousal: EmoAct, valence: EmoVal, dominance: EmoDom}
map:
  emotion: {
    A: anger, S: sadness, H: happiness, U: surprise, F: fear, D: disgust, C: contempt, N: neutral,
    O: "", X: "",
  }
