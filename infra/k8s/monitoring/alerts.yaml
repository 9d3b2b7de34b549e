groups:
  - name: medkg
    rules:
      - record: track:medkg_requests:rate5m
        expr: sum by (track, code) (rate(http_requests_total{job="medkg-api", route!~"/v1/health.*|/metrics"}[5m]))
      - record: track:medkg_errors:ratio5m
        expr: |
          sum by (track) (track:medkg_requests:rate5m{code=~"5.."}) / sum by (track) (track:medkg_requests:rate5m)

      # By the probes' replies, since a pod that has no snapshot is still scraped.
      - alert: MedkgApiDown
        expr: absent(rate(http_requests_total{job="medkg-api", route="/v1/health", code="200"}[2m]) > 0)
        for: 2m
        labels: {severity: page}
        annotations: {summary: "No pod of the API is ready, or none can be scraped"}
      - alert: MedkgApiFailing
        expr: track:medkg_errors:ratio5m > 0.02
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Over 2% of requests to the {{ $labels.track }} pods fail or are turned away"}
      - alert: MedkgSearchSlow
        expr: |
          histogram_quantile(0.95, sum by (track, le) (rate(retrieve_latency_ms_bucket{job="medkg-api"}[5m]))) > 900
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Over 5% of searches on the {{ $labels.track }} pods take more than 900 ms"}
      - alert: MedkgLinksRefused
        expr: |
          sum(increase(el_accept_rate_sum{job="medkg-api"}[1h]))
            / (sum(increase(el_accept_rate_count{job="medkg-api"}[1h])) >= 100) < 0.6
        labels: {severity: warning}
        annotations: {summary: "Under 60% of the last hour's mentions were linked; check the catalog"}
      - alert: MedkgQuoteMismatch
        expr: sum(increase(extraction_span_grounding_failures_total{job="medkg-api"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "An extraction was refused because a quote was not the text at its offsets"}
      - alert: MedkgSnapshotStale
        expr: time() - min(snapshot_published_timestamp_seconds{job="medkg-api"} > 0) > 48 * 3600
        labels: {severity: warning}
        annotations: {summary: "A pod serves a snapshot that is over two days old; check the nightly DAG"}
      - alert: MedkgSnapshotUnusable
        expr: sum(rate(snapshot_openings_total{job="medkg-api", result="failed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The API cannot open the newest snapshot; its log has the cause"}

      # These two read kube-state-metrics.
      - alert: MedkgServerDown
        expr: |
          kube_statefulset_status_replicas_ready{namespace=~"medkg|airflow"} < kube_statefulset_replicas
        for: 10m
        labels: {severity: page}
        annotations: {summary: "A pod of {{ $labels.statefulset }} is not ready"}
      - alert: MedkgSecretsStale
        expr: time() - kube_cronjob_status_last_successful_time{cronjob="medkg-secrets"} > 3600
        labels: {severity: warning}
        annotations: {summary: "The secrets have not been copied from the store for an hour"}
