"""A long run of the real browser under churn, in which nothing may grow."""
