name: bumps
on: pull_request
# Dependabot's runs may write only if the workflow asks for it.
permissions: { contents: read, pull-requests: write }
jobs:
  impact:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Only Terraform providers need this.
      - uses: opentofu/setup-opentofu@v1
        with: { tofu_wrapper: false }
      # Elsewhere: OWNER/schemagate@TAG, the repository that you take it from.
      - uses: ./
