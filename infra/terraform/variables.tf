variable "region" {
  description = "A region with three zones"
  type        = string
}

variable "bucket" {
  description = "The name of the new bucket"
  type        = string
}

variable "certificate_arn" {
  description = "An ACM certificate for the API's host name"
  type        = string
}

variable "client_cidrs" {
  description = "The networks that may call the API"
  type        = set(string)
}

variable "operator_cidrs" {
  description = "The networks outside the VPC that may reach the Kubernetes API"
  type        = list(string)
  default     = []
}

variable "opensearch_password" {
  description = "For OpenSearch's user admin"
  type        = string
  sensitive   = true
}

variable "airflow_password" {
  description = "For the user airflow of Airflow's database"
  type        = string
  sensitive   = true
  ephemeral   = true
}

variable "opensearch" {
  description = "The data nodes; docs/capacity.md sizes them"
  type = object({
    instance_type = optional(string, "r7g.xlarge.search")
    nodes         = optional(number, 3)
    disk_gb       = optional(number, 200)
  })
  default = {}
  validation {
    condition     = var.opensearch.nodes > 0 && var.opensearch.nodes % 3 == 0
    error_message = "The nodes are spread over three zones: give a multiple of 3."
  }
}

variable "most_nodes" {
  description = "How far each pool may grow"
  type = object({
    cpu      = optional(number, 12)
    cpu-spot = optional(number, 32)
    gpu      = optional(number, 5)
    gpu-spot = optional(number, 8)
  })
  default = {}
}
