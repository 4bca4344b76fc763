name: gemmwatch gate
description: Runs your benchmark, and fails if the change made it slower.

inputs:
  command:
    description: The benchmark, such as `python bench.py`.
    required: true
  build:
    description: A shell command that builds it in place, on each side.
    default: ""
  options:
    description: Further options of `gemmwatch gate`, such as `--suite kernels --threshold 3%`.
    default: ""
  url:
    description: Your gemmwatch server. Without one, the baseline is measured too.
    default: ""
  token:
    description: A token of the scope `submit`. A fork's pull request has none, and needs none.
    default: ""
  inconclusive:
    description: What an inconclusive gate does to the job, `fail` or `warn`.
    default: fail
  github-token:
    description: For the comment on a pull request. An empty one posts none.
    default: ${{ github.token }}

outputs:
  gate:
    description: "`pass`, `fail` or `inconclusive`."
    value: ${{ steps.gate.outputs.gate }}
  markdown:
    description: The path of the report in Markdown.
    value: ${{ steps.gate.outputs.markdown }}
  junit:
    description: The path of the report in JUnit XML.
    value: ${{ steps.gate.outputs.junit }}

runs:
  using: composite
  steps:
    # Inputs go by way of the environment, so that none is ever part of a script.
    - id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/gate.sh"
      env:
        GEMMWATCH_COMMAND: ${{ inputs.command }}
        GEMMWATCH_BUILD_COMMAND: ${{ inputs.build }}
        GEMMWATCH_OPTIONS: ${{ inputs.options }}
        GEMMWATCH_INCONCLUSIVE: ${{ inputs.inconclusive }}
        GEMMWATCH_INPUT_URL: ${{ inputs.url }}
        GEMMWATCH_INPUT_TOKEN: ${{ inputs.token }}
        GEMMWATCH_FORGE_TOKEN: ${{ inputs.github-token }}
