name: Deeply
files: '[a-z-]+/[A-Za-z0-9]{4}(_\d+){7}'
pattern: "{label}/{speaker}_{}_{}_{sex}_{}_{}_{}_{}"
channel: mix
map:
  sex: {0: female, 1: male}
