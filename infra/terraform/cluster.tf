locals {
  cluster_security_group = aws_eks_cluster.main.vpc_config[0].cluster_security_group_id
  pools = {
    cpu      = { gpu = false, spot = false, least = 3, types = ["m6i.2xlarge"] }
    cpu-spot = { gpu = false, spot = true, least = 0, types = ["m6i.2xlarge", "m6a.2xlarge", "m7i.2xlarge"] }
    gpu      = { gpu = true, spot = false, least = 0, types = ["g6.2xlarge"] }
    gpu-spot = { gpu = true, spot = true, least = 0, types = ["g6.2xlarge", "g5.2xlarge"] }
  }
}

resource "aws_eks_cluster" "main" {
  name                      = local.name
  version                   = "1.34"
  role_arn                  = aws_iam_role.workload["cluster"].arn
  enabled_cluster_log_types = ["audit", "authenticator"]
  access_config {
    authentication_mode                         = "API"
    bootstrap_cluster_creator_admin_permissions = true
  }
  vpc_config {
    subnet_ids              = aws_subnet.private[*].id
    endpoint_private_access = true
    endpoint_public_access  = length(var.operator_cidrs) > 0
    public_access_cidrs     = length(var.operator_cidrs) > 0 ? var.operator_cidrs : null
  }
  encryption_config {
    resources = ["secrets"]
    provider {
      key_arn = aws_kms_key.data.arn
    }
  }
  depends_on = [aws_iam_role_policy_attachment.managed]
}

resource "aws_launch_template" "node" {
  name_prefix = "${local.name}-"
  # With one hop, a pod cannot borrow its node's role.
  metadata_options {
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
  }
  block_device_mappings {
    device_name = "/dev/xvda"
    ebs {
      volume_type = "gp3"
      volume_size = 200
      encrypted   = true
    }
  }
}

resource "aws_eks_node_group" "pool" {
  for_each        = local.pools
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = each.key
  node_role_arn   = aws_iam_role.workload["node"].arn
  subnet_ids      = aws_subnet.private[*].id
  instance_types  = each.value.types
  ami_type        = each.value.gpu ? "AL2023_x86_64_NVIDIA" : "AL2023_x86_64_STANDARD"
  capacity_type   = each.value.spot ? "SPOT" : "ON_DEMAND"
  labels = {
    "medkg.io/pool"     = each.value.gpu ? "gpu" : "cpu"
    "medkg.io/capacity" = each.value.spot ? "spot" : "on-demand"
    # NVIDIA's device plugin runs only where this is true.
    "nvidia.com/gpu.present" = tostring(each.value.gpu)
  }
  dynamic "taint" {
    for_each = merge(
      each.value.gpu ? { "nvidia.com/gpu" = "true" } : {},
      each.value.spot ? { "medkg.io/capacity" = "spot" } : {},
    )
    content {
      key    = taint.key
      value  = taint.value
      effect = "NO_SCHEDULE"
    }
  }
  launch_template {
    id      = aws_launch_template.node.id
    version = aws_launch_template.node.latest_version
  }
  scaling_config {
    min_size     = each.value.least
    desired_size = each.value.least
    max_size     = var.most_nodes[each.key]
  }
  lifecycle {
    ignore_changes = [scaling_config[0].desired_size] # the autoscaler's
  }
  depends_on = [aws_eks_addon.node, aws_route_table_association.private]
}

# The autoscaler has no node to look at in an empty pool, and would take it to have no disk.
resource "aws_autoscaling_group_tag" "disk" {
  for_each               = local.pools
  autoscaling_group_name = aws_eks_node_group.pool[each.key].resources[0].autoscaling_groups[0].name
  tag {
    key                 = "k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage"
    value               = "170Gi"
    propagate_at_launch = false
  }
}

resource "aws_eks_addon" "node" {
  for_each = {
    vpc-cni                = jsonencode({ enableNetworkPolicy = "true" }) # otherwise policies are ignored
    kube-proxy             = null
    eks-pod-identity-agent = null
  }
  cluster_name                = aws_eks_cluster.main.name
  addon_name                  = each.key
  configuration_values        = each.value
  resolve_conflicts_on_create = "OVERWRITE"
}

# These become ready only once there are nodes and roles.
resource "aws_eks_addon" "service" {
  for_each                    = toset(["coredns", "aws-ebs-csi-driver", "metrics-server"])
  cluster_name                = aws_eks_cluster.main.name
  addon_name                  = each.key
  resolve_conflicts_on_create = "OVERWRITE"
  depends_on                  = [aws_eks_node_group.pool, aws_eks_pod_identity_association.account]
}
