"""Events, and the facts that they fold into."""
