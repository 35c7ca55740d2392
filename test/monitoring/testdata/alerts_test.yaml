# Each alert is quiet, fires, and clears. The test renders alerts.yaml from the chart.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'shootcare_shoots', values: 3x9 stale _x19 3x10}
    alert_rule_test:
      - {alertname: ShootCareDown, eval_time: 15m}
      - alertname: ShootCareDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
            exp_annotations:
              summary: "No replica of shoot-care is scraped. Conditions may be old, and nodes are not repaired."
              runbook: docs/runbook.md#shootcaredown
      - {alertname: ShootCareDown, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_shoots{job="care",instance="a"}', values: 0x40}
      - {series: 'leader_election_master_status{job="care",instance="a"}', values: 1x9 0x19 1x10}
      - {series: 'leader_election_master_status{job="other",instance="b"}', values: 1x40}
    alert_rule_test:
      - {alertname: ShootCareNoLeader, eval_time: 15m}
      - alertname: ShootCareNoLeader
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
            exp_annotations:
              summary: "No replica of shoot-care is the leader, so none is working."
              runbook: docs/runbook.md#shootcarenoleader
      - {alertname: ShootCareNoLeader, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_configuration_valid{instance="a"}', values: 1x9 0x9 1x10}
      - {series: 'shootcare_configuration_valid{instance="b"}', values: 1x30}
    alert_rule_test:
      - {alertname: ShootCareConfigurationInvalid, eval_time: 9m}
      - alertname: ShootCareConfigurationInvalid
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
            exp_annotations:
              summary: "The configuration of shoot-care is invalid. No node is repaired, and conditions or notifications may be off."
              runbook: docs/runbook.md#shootcareconfigurationinvalid
      - {alertname: ShootCareConfigurationInvalid, eval_time: 25m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_last_evaluation_timestamp_seconds{shoot="shoot--demo--web"}', values: 0+60x9 540x19 1800+60x10}
    alert_rule_test:
      - {alertname: ShootCareLoopStalled, eval_time: 18m}
      - alertname: ShootCareLoopStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, service: shoot-care, type: seed, visibility: operator}
            exp_annotations:
              summary: "shoot-care has evaluated no shoot for 10 minutes."
              runbook: docs/runbook.md#shootcareloopstalled
      - {alertname: ShootCareLoopStalled, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_last_evaluation_timestamp_seconds{shoot="shoot--demo--web"}', values: 0+60x9 540x19 1800+60x10}
      - {series: 'shootcare_last_evaluation_timestamp_seconds{shoot="shoot--demo--db"}', values: 0+60x40}
    alert_rule_test:
      - {alertname: ShootCareVerdictStale, eval_time: 18m}
      - alertname: ShootCareVerdictStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, shoot: shoot--demo--web}
            exp_annotations:
              summary: "The verdict on shoot--demo--web is 10 minutes behind the others."
              runbook: docs/runbook.md#shootcareverdictstale
      - {alertname: ShootCareVerdictStale, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_last_evaluation_timestamp_seconds{shoot="shoot--demo--web"}', values: 0+60x40}
      - {series: 'shootcare_last_read_timestamp_seconds{shoot="shoot--demo--web"}', values: 0+60x5 300x23 1800+60x10}
    alert_rule_test:
      - {alertname: ShootCareShootUnread, eval_time: 18m}
      - alertname: ShootCareShootUnread
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, shoot: shoot--demo--web}
            exp_annotations:
              summary: "shoot--demo--web has not been read for 15 minutes."
              runbook: docs/runbook.md#shootcareshootunread
      - {alertname: ShootCareShootUnread, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_nodes{shoot="shoot--demo--web",state="Exhausted"}', values: _x10 1x19 stale}
      - {series: 'shootcare_nodes{shoot="shoot--demo--web",state="Healthy"}', values: 5x40}
    alert_rule_test:
      - {alertname: ShootCareNodeExhausted, eval_time: 12m}
      - alertname: ShootCareNodeExhausted
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, shoot: shoot--demo--web}
            exp_annotations:
              summary: "In shoot--demo--web, no step has helped 1 node(s)."
              runbook: docs/runbook.md#shootcarenodeexhausted
      - {alertname: ShootCareNodeExhausted, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_node_held_since_timestamp_seconds{shoot="shoot--demo--web"}', values: 0x70 stale}
    alert_rule_test:
      - {alertname: ShootCareNodeHeldLong, eval_time: 59m}
      - alertname: ShootCareNodeHeldLong
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, shoot: shoot--demo--web}
            exp_annotations:
              summary: "In shoot--demo--web, a repair has been held back for over an hour."
              runbook: docs/runbook.md#shootcarenodeheldlong
      - {alertname: ShootCareNodeHeldLong, eval_time: 75m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_open_repair_start_timestamp_seconds{shoot="shoot--demo--web"}', values: -172200x15 stale}
    alert_rule_test:
      - {alertname: ShootCareRepairTooOld, eval_time: 9m}
      - alertname: ShootCareRepairTooOld
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, shoot: shoot--demo--web}
            exp_annotations:
              summary: "In shoot--demo--web, a repair has been open for over 48 hours."
              runbook: docs/runbook.md#shootcarerepairtooold
      - {alertname: ShootCareRepairTooOld, eval_time: 20m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_remediation_phase{shoot="shoot--demo--web",phase="Disabled",reason="TemplateNotFound"}', values: 1x70 stale}
      - {series: 'shootcare_remediation_phase{shoot="shoot--demo--db",phase="Disabled"}', values: 1x80}
    alert_rule_test:
      - {alertname: ShootCareRemediationBroken, eval_time: 55m}
      - alertname: ShootCareRemediationBroken
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: info, service: shoot-care, type: seed, visibility: operator, shoot: shoot--demo--web, reason: TemplateNotFound}
            exp_annotations:
              summary: "In shoot--demo--web, remediation is disabled by TemplateNotFound."
              runbook: docs/runbook.md#shootcareremediationbroken
      - {alertname: ShootCareRemediationBroken, eval_time: 75m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_foreign_writes_total', values: 0x4 1x44 2+2x40 82x30}
    alert_rule_test:
      - {alertname: ShootCareAnotherWriter, eval_time: 40m}
      - alertname: ShootCareAnotherWriter
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator}
            exp_annotations:
              summary: "Something else keeps overwriting the conditions that shoot-care writes on Shoots."
              runbook: docs/runbook.md#shootcareanotherwriter
      - {alertname: ShootCareAnotherWriter, eval_time: 110m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_notifications_pending{channel="chat"}', values: 0x9 2x19 0x10}
      - {series: 'shootcare_notification_deliveries_total{channel="chat",outcome="failed"}', values: 0x9 1+1x19 20x10}
      - {series: 'shootcare_notification_deliveries_total{channel="chat",outcome="delivered"}', values: 0x29 2x10}
    alert_rule_test:
      - {alertname: ShootCareDeliveriesFailing, eval_time: 15m}
      - alertname: ShootCareDeliveriesFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, channel: chat}
            exp_annotations:
              summary: "Notifications to channel chat keep failing."
              runbook: docs/runbook.md#shootcaredeliveriesfailing
      - {alertname: ShootCareDeliveriesFailing, eval_time: 35m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_notification_deliveries_total{channel="chat",outcome="dropped"}', values: 0x9 1x40}
    alert_rule_test:
      - {alertname: ShootCareNotificationsDropped, eval_time: 5m}
      - alertname: ShootCareNotificationsDropped
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: shoot-care, type: seed, visibility: operator, channel: chat}
            exp_annotations:
              summary: "Notifications to channel chat were given up."
              runbook: docs/runbook.md#shootcarenotificationsdropped
      - {alertname: ShootCareNotificationsDropped, eval_time: 45m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_causes{shoot="a",reason="NodeDown",root="seed-node-7"}', values: 2x29}
      - {series: 'shootcare_causes{shoot="b",reason="NodeDown",root="seed-node-7"}', values: 1x29}
      - {series: 'shootcare_causes{shoot="c",reason="NodeDown",root="seed-node-7"}', values: _x10 1x9 stale}
      - {series: 'shootcare_causes{shoot="d",reason="NodeDown",root="seed-node-8"}', values: 1x29}
      - {series: 'shootcare_causes{shoot="a",reason="CrashLoop"}', values: 1x29}
      - {series: 'shootcare_causes{shoot="b",reason="CrashLoop"}', values: 1x29}
      - {series: 'shootcare_causes{shoot="c",reason="CrashLoop"}', values: 1x29}
    alert_rule_test:
      - {alertname: ShootCareSharedCause, eval_time: 8m}
      - alertname: ShootCareSharedCause
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, service: shoot-care, type: seed, visibility: operator, reason: NodeDown, root: seed-node-7}
            exp_annotations:
              summary: "NodeDown seed-node-7 affects 3 shoots."
              runbook: docs/runbook.md#shootcaresharedcause
      - {alertname: ShootCareSharedCause, eval_time: 25m}
  - interval: 1m
    input_series:
      - {series: 'shootcare_risks{shoot="a",reason="EtcdNearlyFull",mended_by="operator"}', values: 1x29 stale}
      - {series: 'shootcare_risks{shoot="b",reason="DrainWillBlock",mended_by="owner"}', values: _x10 2x14 stale}
    alert_rule_test:
      - {alertname: ShootCareShootAtRisk, eval_time: 10m}
      - alertname: ShootCareShootAtRisk
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: info, service: shoot-care, type: seed, visibility: operator, shoot: a, reason: EtcdNearlyFull, mended_by: operator}
            exp_annotations:
              summary: "a has the risk EtcdNearlyFull."
              runbook: docs/runbook.md#shootcareshootatrisk
      - {alertname: ShootCareShootAtRisk, eval_time: 35m}
  # Shoot a is down across a failover. b is down briefly, c is hibernated while it is down, and d has another failure.
  - interval: 1m
    input_series:
      - {series: 'shootcare_condition_available{shoot="a",condition="APIServerAvailable",instance="old"}', values: 1x4 0x9 stale}
      - {series: 'shootcare_condition_available{shoot="a",condition="APIServerAvailable",instance="new"}', values: _x17 0x7 1x15}
      - {series: 'shootcare_condition_available{shoot="b",condition="APIServerAvailable"}', values: 1x11 0x3 1x25}
      - {series: 'shootcare_condition_available{shoot="c",condition="APIServerAvailable"}', values: 1x9 0x2 stale}
      - {series: 'shootcare_condition_available{shoot="d",condition="EveryNodeReady"}', values: 0x40}
    alert_rule_test:
      - {alertname: ShootCareAPIServerDown, eval_time: 9m}
      - alertname: ShootCareAPIServerDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical, service: shoot-care, type: seed, visibility: operator, shoot: a}
            exp_annotations:
              summary: "The API server of a has been down for 5 minutes."
              runbook: docs/runbook.md#shootcareapiserverdown
      - {alertname: ShootCareAPIServerDown, eval_time: 35m}
  # Shoot a has every fault, and is muted for the first 90 minutes.
  - interval: 1m
    input_series:
      - {series: 'shootcare_muted{shoot="a"}', values: 1x89 0x20}
      - {series: 'shootcare_muted{shoot="b"}', values: 0x110}
      - {series: 'shootcare_condition_available{shoot="a",condition="APIServerAvailable"}', values: 0x110}
      - {series: 'shootcare_last_evaluation_timestamp_seconds{shoot="a"}', values: 0+60x110}
      - {series: 'shootcare_last_read_timestamp_seconds{shoot="a"}', values: 0x110}
      - {series: 'shootcare_nodes{shoot="a",state="Exhausted"}', values: 1x110}
      - {series: 'shootcare_node_held_since_timestamp_seconds{shoot="a"}', values: 0x110}
      - {series: 'shootcare_open_repair_start_timestamp_seconds{shoot="a"}', values: -200000x110}
      - {series: 'shootcare_remediation_phase{shoot="a",phase="Disabled",reason="InvalidConfiguration"}', values: 1x110}
      - {series: 'shootcare_risks{shoot="a",reason="EtcdNearlyFull",mended_by="operator"}', values: 1x110}
      - {series: 'shootcare_causes{shoot="a",reason="NodeDown",root="n"}', values: 1x110}
      - {series: 'shootcare_causes{shoot="b",reason="NodeDown",root="n"}', values: 1x110}
      - {series: 'shootcare_causes{shoot="c",reason="NodeDown",root="n"}', values: 1x110}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname!="ShootCareDown"})', eval_time: 85m}
      - {expr: 'count(ALERTS{alertname!="ShootCareDown"})', eval_time: 100m, exp_samples: [{labels: '{}', value: 8}]}
