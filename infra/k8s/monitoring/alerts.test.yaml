# Each alert stays quiet on healthy series, and fires once they go wrong.
rule_files: [alerts.yaml]
tests:
  - name: pods that are scraped but not ready
    interval: 1m
    input_series:
      - {series: 'http_requests_total{job="medkg-api", route="/v1/health", code="200"}', values: 0+12x10 120x10}
      - {series: 'http_requests_total{job="medkg-api", route="/v1/health", code="503"}', values: 0x10 12+12x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: MedkgApiDown}
      - {eval_time: 20m, alertname: MedkgApiFailing}
      - eval_time: 15m
        alertname: MedkgApiDown
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "No pod of the API is ready, or none can be scraped"}

  - name: a failing canary beside busy stable pods, whose clients make mistakes
    interval: 1m
    input_series:
      - {series: 'http_requests_total{job="medkg-api", track="stable", route="/v1/search", code="200"}', values: 0+1000x20}
      - {series: 'http_requests_total{job="medkg-api", track="stable", route="/v1/search", code="400"}', values: 0+500x20}
      - {series: 'http_requests_total{job="medkg-api", track="stable", route="/v1/search", code="503"}', values: 0+10x20}
      - {series: 'http_requests_total{job="medkg-api", track="canary", route="/v1/search", code="200"}', values: 0+100x20}
      - {series: 'http_requests_total{job="medkg-api", track="canary", route="/v1/search", code="500"}', values: 0+3x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MedkgApiFailing}
      - eval_time: 15m
        alertname: MedkgApiFailing
        exp_alerts:
          - exp_labels: {severity: page, track: canary}
            exp_annotations: {summary: "Over 2% of requests to the canary pods fail or are turned away"}

  - name: 4% of searches are slow, and then 6%
    interval: 1m
    input_series:
      - {series: 'retrieve_latency_ms_bucket{job="medkg-api", track="stable", le="900.0"}', values: 0+96x15 1534+94x15}
      - {series: 'retrieve_latency_ms_bucket{job="medkg-api", track="stable", le="2500.0"}', values: 0+100x31}
      - {series: 'retrieve_latency_ms_bucket{job="medkg-api", track="stable", le="+Inf"}', values: 0+100x31}
    alert_rule_test:
      - {eval_time: 15m, alertname: MedkgSearchSlow}
      - eval_time: 30m
        alertname: MedkgSearchSlow
        exp_alerts:
          - exp_labels: {severity: page, track: stable}
            exp_annotations: {summary: "Over 5% of searches on the stable pods take more than 900 ms"}

  - name: half of a few mentions are linked, then 70% of many, then half of many
    interval: 1m
    input_series:
      - {series: 'el_accept_rate_count{job="medkg-api"}', values: 0+2x20 50+10x160}
      - {series: 'el_accept_rate_sum{job="medkg-api"}', values: 0+1x20 27+7x79 585+5x80}
    alert_rule_test:
      - {eval_time: 20m, alertname: MedkgLinksRefused}
      - {eval_time: 100m, alertname: MedkgLinksRefused}
      - eval_time: 180m
        alertname: MedkgLinksRefused
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Under 60% of the last hour's mentions were linked; check the catalog"}

  - name: one quote does not match
    interval: 1m
    input_series:
      - {series: 'extraction_span_grounding_failures_total{job="medkg-api"}', values: 0x10 1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: MedkgQuoteMismatch}
      - eval_time: 12m
        alertname: MedkgQuoteMismatch
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An extraction was refused because a quote was not the text at its offsets"}

  - name: a snapshot published in the second hour grows old, beside a pod that has none yet
    interval: 1m
    input_series:
      - {series: 'snapshot_published_timestamp_seconds{job="medkg-api", instance="old"}', values: 7200x3100}
      - {series: 'snapshot_published_timestamp_seconds{job="medkg-api", instance="new"}', values: 0x3100}
    alert_rule_test:
      - {eval_time: 49h, alertname: MedkgSnapshotStale}
      - eval_time: 51h
        alertname: MedkgSnapshotStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A pod serves a snapshot that is over two days old; check the nightly DAG"}

  - name: one failure to open a snapshot, and then one at every try
    interval: 1m
    input_series:
      - {series: 'snapshot_openings_total{job="medkg-api", result="failed"}', values: 0 1x19 3+2x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MedkgSnapshotUnusable}
      - eval_time: 40m
        alertname: MedkgSnapshotUnusable
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The API cannot open the newest snapshot; its log has the cause"}

  - name: Neo4j goes down, and the secrets are no longer copied
    interval: 1m
    input_series:
      - {series: 'kube_statefulset_replicas{namespace="medkg", statefulset="graph"}', values: 1x90}
      - {series: 'kube_statefulset_status_replicas_ready{namespace="medkg", statefulset="graph"}', values: 1x30 0x60}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="medkg-secrets"}', values: 900x90}
    alert_rule_test:
      - {eval_time: 35m, alertname: MedkgServerDown}
      - {eval_time: 70m, alertname: MedkgSecretsStale}
      - eval_time: 45m
        alertname: MedkgServerDown
        exp_alerts:
          - exp_labels: {severity: page, namespace: medkg, statefulset: graph}
            exp_annotations: {summary: "A pod of graph is not ready"}
      - eval_time: 80m
        alertname: MedkgSecretsStale
        exp_alerts:
          - exp_labels: {severity: warning, cronjob: medkg-secrets}
            exp_annotations: {summary: "The secrets have not been copied from the store for an hour"}
