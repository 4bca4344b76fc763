# Add to .gitlab-ci.yml, and copy gate.sh to ci/gate.sh. The runner needs gemmwatch on its PATH.
# Set GEMMWATCH_URL and a masked GEMMWATCH_TOKEN in the project's CI/CD variables.
gemmwatch:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "200" # the ancestry puts results in commit order
  resource_group: gemmwatch # two jobs at once would disturb each other
  script:
    # Build your kernels here, and name them with --backend ./libmine.so.
    - ci/gate.sh --suite smoke
  allow_failure:
    exit_codes: 3 # inconclusive shows as a warning
  artifacts:
    when: always
    expose_as: gemmwatch report
    paths: [gemmwatch.md]
    reports:
      junit: gemmwatch.xml
