- id: schemagate
  name: schemagate
  description: Say what the dependency bumps of a commit break. Needs schemagate on the PATH
  language: system
  entry: schemagate impact --base git:HEAD
  args: [.]
  pass_filenames: false
