name: nEMO
files: '[A-Z]{2}\d_(anger|fear|happiness|neutral|sadness|surprised)_\d+'
pattern: "{speaker}_{emotion}_{}"
channel: mix
map:
  emotion: {surprised: surprise}
