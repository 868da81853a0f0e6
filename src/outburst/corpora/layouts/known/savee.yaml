name: SAVEE
files: '(DC|JE|JK|KL)/(a|d|f|h|n|sa|su)\d\d'
pattern: "{speaker}/{emotion}{:2}"
map:
  emotion: {a: anger, d: disgust, f: fear, h: happiness, n: neutral, sa: sadness, su: surprise}
---
name: SAVEE
files: '(DC|JE|JK|KL)_(a|d|f|h|n|sa|su)\d\d'
pattern: "{speaker}_{emotion}{:2}"
map:
  emotion: {a: anger, d: disgust, f: fear, h: happiness, n: neutral, sa: sadness, su: surprise}
