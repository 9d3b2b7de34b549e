resource "aws_db_subnet_group" "airflow" {
  name       = "${local.name}-airflow"
  subnet_ids = aws_subnet.private[*].id
}

resource "aws_db_instance" "airflow" {
  identifier                = "${local.name}-airflow"
  engine                    = "postgres"
  engine_version            = "17"
  instance_class            = "db.t4g.medium"
  allocated_storage         = 20
  max_allocated_storage     = 200
  storage_type              = "gp3"
  storage_encrypted         = true
  kms_key_id                = aws_kms_key.data.arn
  db_name                   = "airflow"
  username                  = "airflow"
  password_wo               = var.airflow_password
  password_wo_version       = 1 # raise it to set another password
  db_subnet_group_name      = aws_db_subnet_group.airflow.name
  vpc_security_group_ids    = [aws_security_group.from_cluster["postgres"].id]
  backup_retention_period   = 7
  final_snapshot_identifier = "${local.name}-airflow-final"
}
