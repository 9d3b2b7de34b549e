locals {
  # NAMESPACE/SERVICE-ACCOUNT. Airflow and vLLM have no role.
  accounts = {
    jobs       = "medkg/medkg-jobs"
    spark      = "medkg/medkg-spark"
    api        = "medkg/medkg-api"
    secrets    = "medkg-system/medkg-secrets"
    autoscaler = "kube-system/cluster-autoscaler"
    volumes    = "kube-system/ebs-csi-controller-sa"
  }
  principals = merge(
    { cluster = "eks.amazonaws.com", node = "ec2.amazonaws.com" },
    { for role in keys(local.accounts) : role => "pods.eks.amazonaws.com" },
  )
  managed_policies = {
    AmazonEKSClusterPolicy                  = "cluster"
    AmazonEKSWorkerNodePolicy               = "node"
    AmazonEKS_CNI_Policy                    = "node"
    AmazonEC2ContainerRegistryReadOnly      = "node"
    "service-role/AmazonEBSCSIDriverPolicy" = "volumes"
  }

  reading = [
    { Action = ["s3:ListBucket"], Resource = aws_s3_bucket.home.arn },
    { Action = ["s3:GetObject"], Resource = "${aws_s3_bucket.home.arn}/*" },
    { Action = ["kms:Decrypt"], Resource = aws_kms_key.data.arn },
  ]
  # Without s3:DeleteObjectVersion, so that whatever a job does can be undone.
  writing = [
    { Action = ["s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"], Resource = "${aws_s3_bucket.home.arn}/*" },
    { Action = ["kms:GenerateDataKey"], Resource = aws_kms_key.data.arn },
  ]
  grants = {
    api   = local.reading
    jobs  = concat(local.reading, local.writing)
    spark = concat(local.reading, local.writing)
    secrets = [
      { Action = ["secretsmanager:GetSecretValue"], Resource = aws_secretsmanager_secret.kubernetes.arn },
      { Action = ["kms:Decrypt"], Resource = aws_kms_key.data.arn },
    ]
    autoscaler = [
      {
        Action = [
          "autoscaling:Describe*", "ec2:DescribeImages", "ec2:DescribeInstanceTypes", "ec2:DescribeLaunchTemplateVersions",
          "ec2:GetInstanceTypesFromInstanceRequirements", "eks:DescribeNodegroup",
        ]
        Resource = "*"
      },
      {
        Action    = ["autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup"]
        Resource  = "*"
        Condition = { StringEquals = { "aws:ResourceTag/k8s.io/cluster-autoscaler/${local.name}" = "owned" } }
      },
    ]
  }
}

resource "aws_iam_role" "workload" {
  for_each    = local.principals
  name_prefix = "${local.name}-${each.key}-"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = each.value }, Action = ["sts:AssumeRole", "sts:TagSession"] }]
  })
}

resource "aws_iam_role_policy_attachment" "managed" {
  for_each   = local.managed_policies
  role       = aws_iam_role.workload[each.value].name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}

resource "aws_iam_role_policy" "grants" {
  for_each = local.grants
  role     = aws_iam_role.workload[each.key].name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [for grant in each.value : merge({ Effect = "Allow" }, grant)]
  })
}

resource "aws_eks_pod_identity_association" "account" {
  for_each        = local.accounts
  cluster_name    = aws_eks_cluster.main.name
  namespace       = split("/", each.value)[0]
  service_account = split("/", each.value)[1]
  role_arn        = aws_iam_role.workload[each.key].arn
}
