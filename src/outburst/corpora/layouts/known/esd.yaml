name: ESD
files: '00\d\d/[A-Za-z]+/00\d\d_\d{6}'
pattern: "{emotion}/{speaker}_{}"
map:
  emotion: {Angry: anger, Happy: happiness, Neutral: neutral, Sad: sadness, Surprise: surprise}
---
# Its own train, evaluation and test folders share their speakers, so they are not used.
name: ESD
files: '00\d\d/[A-Za-z]+/(train|evaluation|test)/00\d\d_\d{6}'
pattern: "{emotion}/{}/{speaker}_{}"
map:
  emotion: {Angry: anger, Happy: happiness, Neutral: neutral, Sad: sadness, Surprise: surprise}
