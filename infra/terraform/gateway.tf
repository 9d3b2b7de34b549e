locals {
  api_node_port = 30443 # of the Service medkg-api
}

resource "aws_security_group" "gateway" {
  name        = "${local.name}-gateway"
  description = "From the clients to the nodes"
  vpc_id      = aws_vpc.main.id
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = var.client_cidrs
  }
  egress {
    protocol        = "tcp"
    from_port       = local.api_node_port
    to_port         = local.api_node_port
    security_groups = [local.cluster_security_group]
  }
}

resource "aws_vpc_security_group_ingress_rule" "api" {
  security_group_id            = local.cluster_security_group
  referenced_security_group_id = aws_security_group.gateway.id
  ip_protocol                  = "tcp"
  from_port                    = local.api_node_port
  to_port                      = local.api_node_port
}

resource "aws_lb" "api" {
  name                       = local.name
  subnets                    = aws_subnet.public[*].id
  security_groups            = [aws_security_group.gateway.id]
  drop_invalid_header_fields = true
  idle_timeout               = 60 # under the service's 75 seconds
  depends_on                 = [aws_internet_gateway.main]
}

resource "aws_lb_target_group" "api" {
  name                 = local.name
  vpc_id               = aws_vpc.main.id
  protocol             = "HTTPS"
  port                 = local.api_node_port
  deregistration_delay = 30
  health_check {
    protocol = "HTTPS"
    path     = "/v1/health"
    interval = 10
  }
}

resource "aws_autoscaling_attachment" "api" {
  autoscaling_group_name = aws_eks_node_group.pool["cpu"].resources[0].autoscaling_groups[0].name
  lb_target_group_arn    = aws_lb_target_group.api.arn
}

resource "aws_lb_listener" "api" {
  load_balancer_arn = aws_lb.api.arn
  protocol          = "HTTPS"
  port              = 443
  certificate_arn   = var.certificate_arn
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.api.arn
  }
}

# Not AWS's common rules, which refuse bodies over 8 KB, as /v1/extract takes. No samples: they would hold queries.
resource "aws_wafv2_web_acl" "api" {
  name  = local.name
  scope = "REGIONAL"
  default_action {
    allow {}
  }
  dynamic "rule" {
    for_each = ["AWSManagedRulesAmazonIpReputationList", "AWSManagedRulesKnownBadInputsRuleSet"]
    content {
      name     = rule.value
      priority = rule.key
      override_action {
        none {}
      }
      statement {
        managed_rule_group_statement {
          vendor_name = "AWS"
          name        = rule.value
        }
      }
      visibility_config {
        metric_name                = rule.value
        cloudwatch_metrics_enabled = true
        sampled_requests_enabled   = false
      }
    }
  }
  visibility_config {
    metric_name                = local.name
    cloudwatch_metrics_enabled = true
    sampled_requests_enabled   = false
  }
}

resource "aws_wafv2_web_acl_association" "api" {
  resource_arn = aws_lb.api.arn
  web_acl_arn  = aws_wafv2_web_acl.api.arn
}
