- id: tenure-check
  name: tenure check
  description: Stop new uses of deprecated, banned or reverted code, forbidden imports and broken callers.
  entry: tenure check --staged
  language: python
  # A deleted file can break a caller, and pre-commit passes no deleted files.
  always_run: true
  pass_filenames: false
  # Otherwise warnings and notes, which fail nothing, would be hidden.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
