"""Where each acted emotion is set, from -1 to 1. These are model-labelled, by no listener."""

EMODB = {
    "anger": (0.9, -0.7),
    "boredom": (-0.6, -0.25),
    "disgust": (0.15, -0.6),
    "fear": (0.55, -0.6),
    "happiness": (0.65, 0.85),
    "neutral": (-0.2, 0.0),
    "sadness": (-0.85, -0.7),
}
"""Arousal and valence."""

_BY_VALENCE = {
    0.8: "Adoration, Amusement, Ecstasy, Elation, Romantic Love, Triumph",
    0.6: "Awe, Contentment, Desire, Pride, Relief, Serenity, Surprise (Positive)",
    0.0: "Neutral",
    -0.6: "Contempt, Disappointment, Embarrassment, Guilt, Shame, Surprise (Negative)",
    -0.8: "Anger, Disgust, Distress, Fear, Pain, Sadness",
}
EMOGATOR_VALENCE = {name: at for at, names in _BY_VALENCE.items() for name in names.split(", ")}
