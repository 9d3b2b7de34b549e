terraform {
  required_version = ">= 1.11"
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.46" }
  }
  # The state holds the password of OpenSearch's administrator. Name a private bucket with -backend-config.
  backend "s3" {
    key          = "medkg.tfstate"
    encrypt      = true
    use_lockfile = true
  }
}

provider "aws" {
  region = var.region
  default_tags {
    tags = { application = local.name }
  }
}

locals {
  name = "medkg"
}

resource "aws_kms_key" "data" {
  description         = "The lakehouse, indexes, database and secrets of ${local.name}"
  enable_key_rotation = true
  lifecycle {
    prevent_destroy = true
  }
}

# Its value is the Kubernetes Secrets. It is put in by hand, and so is never in the state.
resource "aws_secretsmanager_secret" "kubernetes" {
  name       = "medkg/kubernetes"
  kms_key_id = aws_kms_key.data.arn
}
