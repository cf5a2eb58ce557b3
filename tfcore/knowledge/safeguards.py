"""The settings that keep data safe."""

from tfcore.knowledge.attributes import Paths

# While one is on, a destroy fails.
DELETION_PROTECTION = Paths(
    """deletion_protection deletion_protection_enabled enable_deletion_protection
    disable_api_termination termination_protection termination_protection_enabled
    delete_protection settings.deletion_protection_enabled"""
)
BACKUPS = Paths(
    """backup_retention_period point_in_time_recovery.enabled snapshot_retention_limit
    automated_snapshot_retention_period automatic_backup_retention_days backup_retention_days
    backup_policy.status settings.backup_configuration.enabled
    settings.backup_configuration.point_in_time_recovery_enabled geo_redundant_backup_enabled"""
)
BACKUPS_GO_TOO = Paths("delete_automated_backups")
VERSIONING = Paths(
    "versioning.enabled versioning_configuration.status blob_properties.versioning_enabled"
)
OTHER_PROTECTION = Paths(
    """purge_protection_enabled object_lock_enabled enable_key_rotation multi_az
    aws_kms_key:is_enabled aws_cloudtrail:enable_logging aws_cloudtrail:enable_log_file_validation
    aws_guardduty_detector:enable permissions_boundary aws_dynamodb_table:replica
    aws_s3_bucket_replication_configuration:rule.status"""
)
# While one is off, a destroy fails unless the object is empty.
FORCE = Paths(
    """aws_s3_bucket:force_destroy aws_s3_directory_bucket:force_destroy
    aws_ecr_repository:force_delete aws_ecrpublic_repository:force_destroy
    aws_backup_vault:force_destroy aws_athena_database:force_destroy
    google_storage_bucket:force_destroy google_bigquery_dataset:delete_contents_on_destroy"""
)
SKIP_SNAPSHOT = Paths("skip_final_snapshot skip_final_backup")
FINAL_SNAPSHOT = Paths("final_snapshot_identifier final_snapshot final_snapshot_name")
# A replica takes no final snapshot.
REPLICAS = Paths("replicate_source_db")
# With these, a destroy only drops the object from the state.
KEPT_ON_DESTROY = Paths("skip_destroy")
RECOVERY_DAYS = Paths("recovery_window_in_days deletion_window_in_days")

RETENTION = Paths(
    """backup_retention_period snapshot_retention_limit automated_snapshot_retention_period
    automatic_backup_retention_days backup_retention_days retention_period recovery_window_in_days
    message_retention_seconds deletion_window_in_days soft_delete_retention_days message_retention
    point_in_time_recovery.recovery_period_in_days retention_policy.retention_period
    message_retention_duration short_term_retention_policy.retention_days
    rule.default_retention.days"""
)
# Here nothing, or zero, means for ever.
EXPIRY = Paths(
    """retention_in_days retention_days rule.expiration.days rule.lifecycle.delete_after
    rule.noncurrent_version_expiration.noncurrent_days default_table_expiration_ms"""
)
# Resources that expire another's contents, and the attribute that names it.
EXPIRING = {"aws_s3_bucket_lifecycle_configuration": "bucket"}

ENCRYPTION = Paths(
    """encrypted storage_encrypted at_rest_encryption_enabled transit_encryption_enabled
    encrypt_at_rest.enabled node_to_node_encryption.enabled sqs_managed_sse_enabled
    root_block_device.encrypted block_device_mappings.ebs.encrypted
    aws_kinesis_stream:encryption_type aws_ebs_encryption_by_default:enabled
    aws_sns_topic:kms_master_key_id aws_sqs_queue:kms_master_key_id
    domain_endpoint_options.enforce_https https_traffic_only_enabled https_only
    infrastructure_encryption_enabled encryption_at_host_enabled tls_enabled
    aws_ssm_parameter:type aws_lb_listener:protocol"""
)
# These are encrypted by a switch or by a key, and can trade one for the other.
EITHER_ENCRYPTION = frozenset(("aws_sqs_queue",))
# Without these the data is still encrypted, with the cloud's own key.
OWN_KEYS = Paths(
    """kms_key_id kms_key_arn kms_key_name server_side_encryption.enabled
    rule.apply_server_side_encryption_by_default.kms_master_key_id encryption.default_kms_key_name
    encryption_configuration.kms_key"""
)

# Resources that are a safeguard of another: what is lost, and the attribute that names the other.
GUARDS = {
    "aws_s3_bucket_versioning": ("versioning", "bucket"),
    "aws_s3_bucket_public_access_block": ("the block on public access", "bucket"),
    "aws_s3_account_public_access_block": ("the block on public access", ""),
    "aws_s3_bucket_object_lock_configuration": ("the object lock", "bucket"),
    "aws_s3_bucket_replication_configuration": ("replication", "bucket"),
    "aws_s3_bucket_server_side_encryption_configuration": ("the chosen encryption", "bucket"),
    "aws_ebs_encryption_by_default": ("encryption of new volumes", ""),
    "aws_efs_backup_policy": ("backups", "file_system_id"),
    "aws_backup_plan": ("backups", ""),
    "aws_backup_selection": ("backups", ""),
    "aws_backup_vault_lock_configuration": ("the vault lock", "backup_vault_name"),
    "azurerm_management_lock": ("the lock", "scope"),
}
