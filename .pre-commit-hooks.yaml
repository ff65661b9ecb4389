- id: memsieve-check
  name: Check agent instruction files
  description: Find dead names, secrets, planted instructions and contradictions in CLAUDE.md, AGENTS.md and their like.
  # Claude Code's private notes are no part of a commit, so they do not stop one.
  entry: memsieve check --no-auto-memory
  language: python
  # An instruction goes stale when another file is deleted or edited, so every commit is checked.
  always_run: true
  pass_filenames: false
