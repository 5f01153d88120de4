"""The checks of `doctor`. None runs a command that the repository names."""
