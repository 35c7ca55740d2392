groups:
  - name: shoot-care
    rules:
      - alert: ShootCareDown
        expr: absent(shootcare_shoots)
        for: 10m
        labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "No replica of shoot-care is scraped. Conditions may be old, and nodes are not repaired."
          runbook: docs/runbook.md#shootcaredown
      - alert: ShootCareNoLeader
        expr: max(leader_election_master_status and on (job, instance) shootcare_shoots) == 0
        for: 10m
        labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "No replica of shoot-care is the leader, so none is working."
          runbook: docs/runbook.md#shootcarenoleader
      - alert: ShootCareConfigurationInvalid
        expr: min(shootcare_configuration_valid) == 0
        for: 2m
        labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "The configuration of shoot-care is invalid. No node is repaired, and conditions or notifications may be off."
          runbook: docs/runbook.md#shootcareconfigurationinvalid
      - alert: ShootCareLoopStalled
        expr: time() - max(shootcare_last_evaluation_timestamp_seconds) > 600
        for: 2m
        labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "shoot-care has evaluated no shoot for 10 minutes."
          runbook: docs/runbook.md#shootcareloopstalled
      - alert: ShootCareVerdictStale
        expr: scalar(max(shootcare_last_evaluation_timestamp_seconds)) - max by (shoot) (shootcare_last_evaluation_timestamp_seconds) > 600
        for: 2m
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "The verdict on {{ $labels.shoot }} is 10 minutes behind the others."
          runbook: docs/runbook.md#shootcareverdictstale
      - alert: ShootCareShootUnread
        expr: |-
          max by (shoot) (shootcare_last_evaluation_timestamp_seconds) - max by (shoot) (shootcare_last_read_timestamp_seconds) > 900
          unless on (shoot) shootcare_muted == 1
        for: 2m
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "{{ $labels.shoot }} has not been read for 15 minutes."
          runbook: docs/runbook.md#shootcareshootunread
      - alert: ShootCareAPIServerDown
        expr: |-
          min by (shoot) (shootcare_condition_available{condition="APIServerAvailable"}) == 0
          unless on (shoot) shootcare_muted == 1
        for: 5m
        keep_firing_for: 5m # The series has a gap while another replica takes over.
        labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "The API server of {{ $labels.shoot }} has been down for 5 minutes."
          runbook: docs/runbook.md#shootcareapiserverdown
      - alert: ShootCareSharedCause
        expr: count by (reason, root) (max by (shoot, reason, root) (shootcare_causes{root!=""}) unless on (shoot) shootcare_muted == 1) >= 3
        for: 2m
        labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "{{ $labels.reason }} {{ $labels.root }} affects {{ $value }} shoots."
          runbook: docs/runbook.md#shootcaresharedcause
      - alert: ShootCareNodeExhausted
        expr: |-
          sum by (shoot) (shootcare_nodes{state="Exhausted"}) > 0
          unless on (shoot) shootcare_muted == 1
        for: 5m
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "In {{ $labels.shoot }}, no step has helped {{ $value }} node(s)."
          runbook: docs/runbook.md#shootcarenodeexhausted
      - alert: ShootCareNodeHeldLong
        expr: |-
          time() - min by (shoot) (shootcare_node_held_since_timestamp_seconds) > 3600
          unless on (shoot) shootcare_muted == 1
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "In {{ $labels.shoot }}, a repair has been held back for over an hour."
          runbook: docs/runbook.md#shootcarenodeheldlong
      - alert: ShootCareRepairTooOld
        expr: |-
          time() - min by (shoot) (shootcare_open_repair_start_timestamp_seconds) > 48 * 3600
          unless on (shoot) shootcare_muted == 1
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "In {{ $labels.shoot }}, a repair has been open for over 48 hours."
          runbook: docs/runbook.md#shootcarerepairtooold
      - alert: ShootCareRemediationBroken
        expr: |-
          max by (shoot, reason) (shootcare_remediation_phase{phase="Disabled", reason!=""})
          unless on (shoot) shootcare_muted == 1
        for: 1h
        labels: {severity: info, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "In {{ $labels.shoot }}, remediation is disabled by {{ $labels.reason }}."
          runbook: docs/runbook.md#shootcareremediationbroken
      - alert: ShootCareShootAtRisk
        expr: |-
          max by (shoot, reason, mended_by) (shootcare_risks) > 0
          unless on (shoot) shootcare_muted == 1
        for: 15m
        labels: {severity: info, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "{{ $labels.shoot }} has the risk {{ $labels.reason }}."
          runbook: docs/runbook.md#shootcareshootatrisk
      - alert: ShootCareAnotherWriter
        expr: sum(increase(shootcare_foreign_writes_total[10m])) > 0
        for: 30m
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "Something else keeps overwriting the conditions that shoot-care writes on Shoots."
          runbook: docs/runbook.md#shootcareanotherwriter
      - alert: ShootCareDeliveriesFailing
        expr: |-
          max by (channel) (shootcare_notifications_pending) > 0
          and sum by (channel) (increase(shootcare_notification_deliveries_total{outcome="failed"}[20m])) > 0
          unless sum by (channel) (increase(shootcare_notification_deliveries_total{outcome="delivered"}[10m])) > 0
        for: 10m
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "Notifications to channel {{ $labels.channel }} keep failing."
          runbook: docs/runbook.md#shootcaredeliveriesfailing
      - alert: ShootCareNotificationsDropped
        expr: sum by (channel) (increase(shootcare_notification_deliveries_total{outcome=~"dropped|refused"}[30m])) > 0
        labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
        annotations:
          summary: "Notifications to channel {{ $labels.channel }} were given up."
          runbook: docs/runbook.md#shootcarenotificationsdropped
