"""What a sound expresses: a label for each clip, by SRA-TA. Vocal bursts belong here."""
