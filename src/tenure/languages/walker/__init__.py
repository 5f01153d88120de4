"""The walk that most languages share. A language names its nodes, and says what each one means in these terms."""
