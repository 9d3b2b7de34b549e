resource "aws_opensearch_domain" "snapshot" {
  domain_name    = local.name
  engine_version = "OpenSearch_3.5"
  cluster_config {
    instance_type            = var.opensearch.instance_type
    instance_count           = var.opensearch.nodes
    dedicated_master_enabled = true
    dedicated_master_type    = "m7g.large.search"
    dedicated_master_count   = 3
    zone_awareness_enabled   = true
    zone_awareness_config {
      availability_zone_count = 3
    }
  }
  ebs_options {
    ebs_enabled = true
    volume_type = "gp3"
    volume_size = var.opensearch.disk_gb
  }
  vpc_options {
    subnet_ids         = aws_subnet.private[*].id
    security_group_ids = [aws_security_group.from_cluster["https"].id]
  }
  encrypt_at_rest {
    enabled    = true
    kms_key_id = aws_kms_key.data.arn
  }
  node_to_node_encryption {
    enabled = true
  }
  domain_endpoint_options {
    enforce_https       = true
    tls_security_policy = "Policy-Min-TLS-1-2-PFS-2023-10"
  }
  advanced_security_options {
    enabled                        = true
    internal_user_database_enabled = true
    master_user_options {
      master_user_name     = "admin"
      master_user_password = var.opensearch_password
    }
  }
}

# Clients sign in with a password, which IAM cannot judge. The security group and OpenSearch's own roles do.
resource "aws_opensearch_domain_policy" "snapshot" {
  domain_name = aws_opensearch_domain.snapshot.domain_name
  access_policies = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "*" }
      Action    = "es:ESHttp*"
      Resource  = "${aws_opensearch_domain.snapshot.arn}/*"
    }]
  })
}

resource "aws_sns_topic" "alarms" {
  name = "${local.name}-alarms"
}

data "aws_caller_identity" "current" {}

resource "aws_cloudwatch_metric_alarm" "opensearch" {
  for_each = {
    "ClusterStatus.red"    = { comparison = "GreaterThanThreshold", threshold = 0, minutes = 1 }
    "ClusterStatus.yellow" = { comparison = "GreaterThanThreshold", threshold = 0, minutes = 30 }
    FreeStorageSpace       = { comparison = "LessThanThreshold", threshold = var.opensearch.disk_gb * 1024 / 4, minutes = 5 }
  }
  alarm_name          = "${local.name}-opensearch-${each.key}"
  namespace           = "AWS/ES"
  metric_name         = each.key
  dimensions          = { DomainName = local.name, ClientId = data.aws_caller_identity.current.account_id }
  statistic           = "Minimum"
  period              = 60
  evaluation_periods  = each.value.minutes
  comparison_operator = each.value.comparison
  threshold           = each.value.threshold
  alarm_actions       = [aws_sns_topic.alarms.arn]
}
