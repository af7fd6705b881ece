"""The checks and safeguards that the write policy applies to a plan."""
