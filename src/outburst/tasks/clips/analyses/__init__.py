"""What reviewers ask next. Each analysis is a module whose `analyse` gives a `Finding`."""
