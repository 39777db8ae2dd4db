name: schemagate
description: Say what a pull request's dependency bumps break, or hold a schema against its subject's policy
inputs:
  path:
    description: The folder whose dependency bumps are checked
    default: .
  base:
    description: The revision to compare with, which must have been fetched. By default, the pull request's base
  comment:
    description: Post the report on the pull request. By default true for bumps, and false for a gate
  github-token:
    description: The token that posts the comment
    default: ${{ github.token }}
  reference:
    description: Makes this a gate. It is namespace/name@version; without a version, no bump is declared
  schema:
    description: The gate's candidate, a file or a directory
  must-exist:
    description: Fail the gate if the server has no such subject. Set it to false until the first version is published
    default: "true"
  server:
    description: The server's URL, unless schemagate.toml has it. Bumps are checked without one too
  token:
    description: A token that may read the subject
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        COMMENT: ${{ inputs.comment }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        REFERENCE: ${{ inputs.reference }}
        SCHEMA: ${{ inputs.schema }}
        MUST_EXIST: ${{ inputs.must-exist }}
        SCHEMAGATE_SERVER: ${{ inputs.server }}
        SCHEMAGATE_TOKEN: ${{ inputs.token }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: |
        if ! command -v schemagate >/dev/null; then
          export SCHEMAGATE_INSTALL_DIR=$RUNNER_TEMP/schemagate/bin
          PATH=$SCHEMAGATE_INSTALL_DIR:$PATH
          "$GITHUB_ACTION_PATH/action/install"
          echo "$SCHEMAGATE_INSTALL_DIR" >>"$GITHUB_PATH"
        fi

        if [[ -n ${REFERENCE:-}${SCHEMA:-} ]]; then
          options=(check)
          [[ ${MUST_EXIST:-} == false ]] || options+=(--must-exist)
          operands=("${REFERENCE:-}" "${SCHEMA:-}")
          key=${REFERENCE%@*} COMMENT=${COMMENT:-false}
        else
          base=${BASE:-$("$GITHUB_ACTION_PATH/action/base")}
          options=(impact "--base=git:${base#git:}")
          operands=("$FOLDER")
          key=$FOLDER COMMENT=${COMMENT:-true}
        fi
        if [[ $COMMENT == true ]]; then
          options+=(--comment github "--comment-key=$key")
        else
          options+=(--save "markdown=$GITHUB_STEP_SUMMARY")
        fi
        schemagate "${options[@]}" --output github -- "${operands[@]}"
