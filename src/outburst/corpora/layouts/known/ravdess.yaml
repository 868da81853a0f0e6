name: RAVDESS
files: '0[13]-0[12]-0[1-8]-0[12]-0[12]-0[12]-[0-2]\d'
pattern: "{}-{mode}-{emotion}-{intensity}-{}-{}-{speaker}"
channel: mix
map:
  emotion: {
    "01": neutral, "02": calm, "03": happiness, "04": sadness, "05": anger, "06": fear,
    "07": disgust, "08": surprise,
  }
  mode: {"01": speech, "02": song}
  intensity: {"01": normal, "02": strong}
