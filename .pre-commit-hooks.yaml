# "language: golang" would also compile evalrun, and with it the vendors' SDKs.
- id: evalvet
  name: evalvet
  description: Lints eval code and the docs beside it.
  language: script
  entry: scripts/evalvet
  files: (\.(go|md|mdx|json)|(^|/)(go\.mod|\.evalvet\.yaml))$
  pass_filenames: false
  require_serial: true
