name: EmoDB
files: '(0[389]|1[0-6])[ab]\d\d[WLEAFTN][a-z]'
prefer: [wav]
pattern: "{speaker:2}{:3}{emotion:1}{}"
map:
  emotion: {W: anger, L: boredom, E: disgust, A: fear, F: happiness, T: sadness, N: neutral}
