name: decodebench
description: Races a pull request against its base, and checks that the output is still right
branding: {icon: activity, color: blue}

inputs:
  run:
    description: The command or benchmark suite to time, or a campaign's file
    required: true
  build:
    description: The command that builds a revision
  revisions:
    description: As A..B. By default they are the commit that is checked out and its first parent, which for a pull request is its base
  fail-on:
    description: Gates, separated by spaces
    default: regression
  arguments:
    description: Further arguments of 'decodebench race', quoted as in a shell
  working-directory:
    description: Where the build and the command run
    default: .

outputs:
  summary:
    description: The file of Markdown, which fits a comment
    value: ${{ steps.race.outputs.summary }}
  report:
    description: The file of HTML
    value: ${{ steps.race.outputs.report }}

runs:
  using: composite
  steps:
    - id: race
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
      env:
        RACE_RUN: ${{ inputs.run }}
        RACE_BUILD: ${{ inputs.build }}
        RACE_REVISIONS: ${{ inputs.revisions }}
        RACE_FAIL_ON: ${{ inputs.fail-on }}
        RACE_ARGUMENTS: ${{ inputs.arguments }}
