name: TESS
files: '[OY]AF?_[a-z]+_(angry|disgust|fear|happy|neutral|ps|sad)'
pattern: "{speaker}_{}_{emotion}"
map:
  emotion: {angry: anger, happy: happiness, ps: surprise, sad: sadness}
  speaker: {OA: OAF}
