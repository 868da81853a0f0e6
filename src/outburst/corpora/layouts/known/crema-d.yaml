# The emotion that each actor was asked for.
name: CREMA-D
files: '1\d{3}_[A-Z]{3}_(ANG|DIS|FEA|HAP|NEU|SAD)_[A-Z]{1,2}'
prefer: [AudioWAV, AudioMP3]
pattern: "{speaker}_{sentence}_{emotion}_{}"
channel: mix
map:
  emotion: {ANG: anger, DIS: disgust, FEA: fear, HAP: happiness, NEU: neutral, SAD: sadness}
