output "site" {
  description = "The text of infra/k8s/site.env"
  value       = <<-EOT
    AWS_REGION=${var.region}
    FORWARDED_ALLOW_IPS=${aws_vpc.main.cidr_block}
    MEDKG_HOME=s3://${aws_s3_bucket.home.bucket}/home
    MEDKG__SNAPSHOT__URL=https://${aws_opensearch_domain.snapshot.endpoint}
  EOT
}

output "airflow_database" {
  description = "HOST:PORT, for the Secret airflow"
  value       = aws_db_instance.airflow.endpoint
}

output "gateway" {
  description = "Point the API's host name at this"
  value       = aws_lb.api.dns_name
}

output "alarms" {
  description = "Subscribe to this topic for OpenSearch's alarms"
  value       = aws_sns_topic.alarms.arn
}
