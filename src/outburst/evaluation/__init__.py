"""From held-out predictions to scores with intervals. It needs no torch."""
