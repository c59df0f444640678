"""What the counts show of each column and each pair."""
