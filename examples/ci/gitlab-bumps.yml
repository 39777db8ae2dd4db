# Set SCHEMAGATE_IMAGE to an image built from the Dockerfile, with tofu added if you have Terraform providers, and
# GITLAB_TOKEN to an access token with the scope `api`.
bumps:
  image: { name: $SCHEMAGATE_IMAGE, entrypoint: [""] }
  rules: [if: $CI_MERGE_REQUEST_IID]
  # A shallow clone may lack the base, and the checkout belongs to another account than the image's.
  variables: { GIT_DEPTH: "0", GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: safe.directory, GIT_CONFIG_VALUE_0: $CI_PROJECT_DIR }
  script: schemagate impact --base "git:$CI_MERGE_REQUEST_DIFF_BASE_SHA" . --comment gitlab --save gitlab=schemagate.json
  artifacts: { when: always, reports: { codequality: schemagate.json } }
