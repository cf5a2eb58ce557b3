"""Looking after an installation: probes, metrics, backups, retention and checks."""
