name: EmoGator
files: '\d{6}-(0[1-9]|[12]\d|30)-\d'
prefer: [mp3]
pattern: "{speaker}-{emotion}-{}"
channel: mix  # each file is one person's, whatever its channels sound like
map:
  emotion: {
    "01": Adoration, "02": Amusement, "03": Anger, "04": Awe, "05": Confusion, "06": Contempt,
    "07": Contentment, "08": Desire, "09": Disappointment, "10": Disgust, "11": Distress,
    "12": Ecstasy, "13": Elation, "14": Embarrassment, "15": Fear, "16": Guilt, "17": Interest,
    "18": Neutral, "19": Pain, "20": Pride, "21": Realization, "22": Relief, "23": Romantic Love,
    "24": Sadness, "25": Serenity, "26": Shame, "27": Surprise (Negative),
    "28": Surprise (Positive), "29": Sympathy, "30": Triumph,
  }
