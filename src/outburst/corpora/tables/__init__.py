"""From a table's file to rows, labels and ratings."""
