#!/bin/bash
# The action's one step. action.yml sets its variables.
set -euf

# An input that is left out leaves the job's own variable alone.
export GEMMWATCH_URL=${GEMMWATCH_INPUT_URL:-${GEMMWATCH_URL:-}}
export GEMMWATCH_TOKEN=${GEMMWATCH_INPUT_TOKEN:-${GEMMWATCH_TOKEN:-}}
unset GEMMWATCH_INPUT_TOKEN

if ! command -v gemmwatch >/dev/null; then
    echo "::group::Building gemmwatch"
    # GitHub's own machines are thrown away after the job. On any other, its owner decides.
    [ "${RUNNER_ENVIRONMENT:-}" != github-hosted ] || export INSTALL_PACKAGES=${INSTALL_PACKAGES:-yes}
    make -C "$GITHUB_ACTION_PATH/../../.." BUILD="$RUNNER_TEMP/gemmwatch"
    echo "::endgroup::"
    PATH=$RUNNER_TEMP/gemmwatch:$PATH
fi

reports=$(mktemp -d "$RUNNER_TEMP/gemmwatch-XXXXXX")
status=0
# shellcheck disable=SC2086 # The options are words.
gemmwatch gate --markdown "$reports/gemmwatch.md" --junit "$reports/gemmwatch.xml" \
    --build "$GEMMWATCH_BUILD_COMMAND" ${GEMMWATCH_FORGE_TOKEN:+--comment} $GEMMWATCH_OPTIONS \
    -- "$GEMMWATCH_COMMAND" || status=$?

verdicts=([0]=pass [1]=fail [3]=inconclusive)
if [ -f "$reports/gemmwatch.md" ]; then
    cat "$reports/gemmwatch.md" >>"$GITHUB_STEP_SUMMARY"
    printf '%s\n' "gate=${verdicts[status]:-}" "markdown=$reports/gemmwatch.md" \
        "junit=$reports/gemmwatch.xml" >>"$GITHUB_OUTPUT"
fi
if [ "$status" = 3 ] && [ "$GEMMWATCH_INCONCLUSIVE" = warn ]; then
    echo "::warning title=gemmwatch::The gate is inconclusive. The job's summary says why."
    exit 0
fi
exit "$status"
