"""The costly half of the pipeline: from recordings to shards. It knows no label and no split."""
