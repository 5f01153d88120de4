"""What agent sessions asked, found and changed."""
