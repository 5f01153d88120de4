"""The client's side of a Tenure server: calling it, and keeping a copy of each followed base up to date."""
