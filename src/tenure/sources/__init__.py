"""What comes from outside the code: documents, GitHub, exports and transcripts."""
