# Example alerts. A busy server leaves its verdicts out of a scrape, which last_over_time bridges, and
# every server of a group gives the same, which max joins.
groups:
  - name: gemmwatch
    rules:
      - alert: GemmwatchDown
        expr: up{job=~"gemmwatch.*"} == 0 or gemmwatch_database_up == 0
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} or its database does not answer"

      - alert: GemmwatchVerdictsMissing
        expr: up{job=~"gemmwatch.*"} == 1 unless gemmwatch_fleets_left_out
        for: 30m
        annotations:
          summary: "{{ $labels.instance }} gives no verdicts, so no other alert can fire"

      - alert: GemmwatchGateFails
        expr: max without (instance) (last_over_time(gemmwatch_suite_gate{gate="fail"}[10m])) == 1
        for: 15m
        annotations:
          summary: "{{ $labels.suite }} fails its gate for {{ $labels.impl }} on {{ $labels.device }}"

      - alert: GemmwatchGateUndecided
        expr: >
          max without (instance, gate)
          (last_over_time(gemmwatch_suite_gate{gate=~"inconclusive|unknown"}[10m])) == 1
        for: 1d
        annotations:
          summary: "{{ $labels.suite }} has no verdict for {{ $labels.impl }} on {{ $labels.device }}"

      - alert: GemmwatchRegressionOpen
        expr: max without (instance) (last_over_time(gemmwatch_suite_alerts_open[10m])) > 0
        for: 1h
        annotations:
          summary: "{{ $labels.suite }} has {{ $value }} open alerts on {{ $labels.device }}"

      # A suite that has not run for two weeks is taken as retired.
      - alert: GemmwatchNightlyStopped
        expr: >
          time() - max without (instance)
          (last_over_time(gemmwatch_suite_gate_run_timestamp_seconds[10m])) > 36 * 3600 < 14 * 86400
        annotations:
          summary: "{{ $labels.suite }} last ran on {{ $labels.device }} {{ $value | humanizeDuration }} ago"

      - alert: GemmwatchNodeSick
        expr: max without (instance) (last_over_time(gemmwatch_node_sick{state="sick"}[10m])) == 1
        for: 15m
        annotations:
          summary: "{{ $labels.node }} is slow or failed; see `gemmwatch fleet '{{ $labels.device }}'`"

      # Bad links, or a fleet that is slow throughout, may name no node.
      - alert: GemmwatchFleetUnwell
        expr: >
          max without (instance, health)
          (last_over_time(gemmwatch_fleet_health{health=~"slow|failed"}[10m])) == 1
        for: 15m
        annotations:
          summary: "some {{ $labels.device }} nodes or pairs are slow or failed"

      # It takes three nodes to judge one.
      - alert: GemmwatchFleetUnjudged
        expr: >
          max without (instance, health)
          (last_over_time(gemmwatch_fleet_health{health=~"not judged|unknown"}[10m])) == 1
          unless max without (instance) (last_over_time(gemmwatch_fleet_nodes[10m])) < 3
        for: 1d
        annotations:
          summary: "some {{ $labels.device }} nodes could not be judged"

      - alert: GemmwatchSeriesLeftOut
        expr: max without (instance) (gemmwatch_suites_left_out + gemmwatch_fleets_left_out) > 0
        for: 1h
        annotations:
          summary: "{{ $value }} suites or fleets are not watched, since /metrics has no room for them"
